package history

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/spec"
)

func (h *history) Changes(dir, ref string) (spec.Changes, error) {
	return h.changes.Do(h.ctx, dir+"\x00"+ref, func(context.Context) (spec.Changes, error) { return h.compare(dir, ref) })
}

func (h *history) compare(dir, ref string) (c spec.Changes, err error) {
	ctx := h.ctx
	w, err := h.workTreeOf(dir)
	if err != nil {
		return c, err
	}
	base, err := w.mergeBase(ctx, ref)
	if err != nil {
		return c, err
	}
	tracked, err := w.differences(ctx, base, ".")
	if err != nil {
		return c, err
	}
	untracked, err := w.untracked(ctx, ".")
	if err != nil {
		return c, err
	}
	ignored, err := w.names(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return c, err
	}
	for _, name := range slices.Concat(tracked, untracked) {
		c.Paths = append(c.Paths, filepath.Join(w.top, name))
	}
	for _, name := range ignored {
		c.Ignored = append(c.Ignored, filepath.Join(w.top, name))
	}
	c.Top = w.top
	c.Before = func(path string) ([]byte, error) {
		name, err := w.relative(path)
		if err != nil {
			return nil, err
		}
		return w.read(ctx, base, name)
	}
	return c, nil
}

// mergeBase returns the commit at which HEAD branched off ref. What ref has gained since then is no change of this branch.
func (w workTree) mergeBase(ctx context.Context, ref string) (string, error) {
	base, err := w.git(ctx, "merge-base", "--end-of-options", ref, "HEAD")
	switch {
	case err == nil:
		return strings.TrimSpace(base), nil
	case w.isShallow(ctx):
		return "", fmt.Errorf("found no commit that %q and HEAD share; %s", ref, fetchAdvice)
	}
	return "", fmt.Errorf("found no commit that %q and HEAD share: %w", ref, err)
}
