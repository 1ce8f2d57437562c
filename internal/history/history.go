// Package history answers the questions of a plan that need git or a chart repository:
// what has changed since a revision, and which release came before the one under test.
package history

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/lists"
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

func (h *history) Changes(dir, ref string) (spec.Changes, error) {
	return h.changes.Do(h.ctx, dir+"\x00"+ref, func(context.Context) (spec.Changes, error) { return h.compare(dir, ref) })
}

func (h *history) compare(dir, ref string) (c spec.Changes, err error) {
	w, err := h.workTreeOf(dir)
	if err != nil {
		return c, err
	}
	base, err := w.mergeBase(ref)
	if err != nil {
		return c, err
	}
	absolute := func(name string) string { return filepath.Join(w.top, name) }
	c.Top = w.top
	c.Paths = lists.Map(slices.Concat(w.differences(base, "."), w.untracked(".")), absolute)
	c.Ignored = lists.Map(w.names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"), absolute)
	c.Before = func(path string) ([]byte, error) {
		name, err := w.relative(path)
		if err != nil {
			return nil, err
		}
		text := w.read(base, name)
		return text, w.err
	}
	return c, w.err
}

// mergeBase returns the commit at which HEAD branched off ref. What ref has gained since then is no change of this branch.
func (w *workTree) mergeBase(ref string) (string, error) {
	base, err := w.try("merge-base", "--end-of-options", ref, "HEAD")
	switch {
	case err == nil:
		return strings.TrimSpace(base), nil
	case w.isShallow():
		return "", fmt.Errorf("found no commit that %q and HEAD share; %s", ref, fetchAdvice)
	}
	return "", fmt.Errorf("found no commit that %q and HEAD share: %w", ref, err)
}
