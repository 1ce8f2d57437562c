package source

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/internal/spec"
)

// Tags lists the tags of a git repository.
func (f *Fetcher) Tags(ctx context.Context, address string) (tags []string, err error) {
	s := spec.Source{Git: address}
	if err := checkGit(s); err != nil {
		return nil, err
	}
	if f.offline && !filepath.IsAbs(address) {
		return nil, errors.New("the tags of a git repository cannot be listed offline")
	}
	ctx, cancel := context.WithTimeout(ctx, f.limits.time)
	defer cancel()
	err = f.cache.InTemp(func(dir string) error {
		listed, err := clone{remote: address, dir: dir}.git(ctx, "ls-remote", "--tags", "--refs", "origin")
		for line := range strings.Lines(listed) {
			_, tag, _ := strings.Cut(strings.TrimSpace(line), "refs/tags/")
			tags = append(tags, tag)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", publicName(s), err)
	}
	return tags, nil
}
