// Package history answers the questions of a plan that need git or a chart repository:
// what has changed since a revision, and which release came before the one under test.
package history

import (
	"context"
	"sync"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// A history asks each question once, so that every plan of one run gets the same answers.
type history struct {
	ctx     context.Context //nolint:containedctx // it lives as long as one request, and spec takes no context
	offline bool
	fetcher func() (*source.Fetcher, error)

	changes  cache.Memo[spec.Changes]
	tags     cache.Memo[[]tag]
	releases cache.Memo[spec.Previous]
}

// New returns the history of the user's projects. It calls open only if it has to ask about a remote source.
// The result is not safe for concurrent use.
func New(ctx context.Context, offline bool, open func() (*source.Fetcher, error)) spec.History {
	return &history{ctx: ctx, offline: offline, fetcher: sync.OnceValues(open)}
}
