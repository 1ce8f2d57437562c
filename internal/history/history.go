// Package history answers the questions of a plan that need git or a chart repository:
// what has changed since a revision, and which release came before the one under test.
package history

import (
	"context"
	"sync"

	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// A history asks each question once, so that every plan of one run gets the same answers.
type history struct {
	ctx     context.Context //nolint:containedctx // it lives as long as one request, and spec takes no context
	offline bool
	fetcher func() (*source.Fetcher, error)

	changes  map[[2]string]spec.Changes
	tags     map[string][]tag
	releases map[string]spec.Previous
}

// New returns the history of the user's projects. It calls open only if it has to ask about a remote source.
// The result is not safe for concurrent use.
func New(ctx context.Context, offline bool, open func() (*source.Fetcher, error)) spec.History {
	return &history{
		ctx: ctx, offline: offline, fetcher: sync.OnceValues(open),
		changes: map[[2]string]spec.Changes{}, tags: map[string][]tag{}, releases: map[string]spec.Previous{},
	}
}

// remember returns the answer that is known for key, or else finds it and keeps it.
func remember[K comparable, V any](known map[K]V, key K, find func() (V, error)) (V, error) {
	if value, ok := known[key]; ok {
		return value, nil
	}
	value, err := find()
	if err == nil {
		known[key] = value
	}
	return value, err
}
