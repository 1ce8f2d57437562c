// Package providers is the table of the places that clusters come from.
package providers

import (
	"context"
	"errors"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/api"
	"github.com/seatrial/seatrial/internal/cluster/existing"
	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/cluster/kind"
	"github.com/seatrial/seatrial/internal/lists"
)

// All lists the providers. The first is the default.
var All = []cluster.Provider{kind.Provider, api.Provider, existing.Provider}

// Lookup finds a provider by its name. The empty name is the default's.
func Lookup(name string) (cluster.Provider, bool) {
	return lists.Find(All, func(p cluster.Provider) bool { return name == "" || p.Name == name })
}

// Names lists the values of --provider.
func Names() []string {
	return lists.Map(All, func(p cluster.Provider) string { return p.Name })
}

// Clean deletes the clusters that Seatrial made and that no running Seatrial owns, kept ones too, and returns their names.
func Clean(ctx context.Context) ([]string, error) {
	removed, err := folder.RemoveOrphans(folder.Filter{Kept: true}, folder.Folder.Remove)
	for _, p := range All {
		if p.Clean != nil {
			more, failed := p.Clean(ctx)
			removed = append(removed, more...)
			err = errors.Join(err, failed)
		}
	}
	return removed, err
}
