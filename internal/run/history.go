package run

import (
	"context"

	"github.com/seatrial/seatrial/internal/history"
	"github.com/seatrial/seatrial/internal/source"
)

// UseHistory lets the selection ask git and chart repositories, until ctx ends. Only its first call counts.
func (o *Options) UseHistory(ctx context.Context) {
	o.Selection.OwnImages = len(o.ImageDirs) > 0
	if o.Selection.History != nil {
		return
	}
	o.Selection.History = history.New(ctx, o.Offline, o.OpenSources)
}

// OpenSources returns the fetcher of charts and manifests that the options describe.
func (o *Options) OpenSources() (*source.Fetcher, error) {
	cache, err := CacheDir()
	if err != nil {
		return nil, err
	}
	return source.Open(source.Options{Mirror: o.Mirror, CacheDir: cache, Offline: o.Offline, Out: o.Out})
}
