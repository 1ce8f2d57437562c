package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/spec"
)

// plainRef leaves out whatever git would read as an option, a refspec or a revision expression.
var plainRef = regexp.MustCompile(`^[^-+\x00-\x20:*?~^\[\\][^\x00-\x20:*?~^\[\\]*$`)

func checkGit(s spec.Source) error {
	switch {
	case strings.HasPrefix(s.Git, "-"):
		return errors.New("the address of a git repository cannot start with a dash")
	case s.Ref != "" && !plainRef.MatchString(s.Ref):
		return fmt.Errorf("%q is not a tag, branch or commit", s.Ref)
	case s.Dir != "" && !filepath.IsLocal(s.Dir):
		return fmt.Errorf("the folder %q is outside the repository", s.Dir)
	}
	return nil
}

// fromGit checks out the whole tree of one commit, since links and kustomize bases reach outside s.Dir.
func (f *Fetcher) fromGit(ctx context.Context, s spec.Source) (Local, error) {
	if commitLike.MatchString(s.Ref) { // a commit never changes
		if local, err := f.cache.recall(ctx, s); err == nil && strings.HasPrefix(local.Path, f.cache.treePath(s.Ref)) {
			return local, nil
		}
	}
	var local Local
	err := f.cache.InTemp(func(dir string) error {
		repo := clone{remote: s.Git, dir: dir}
		var commit string
		err := withinSize(ctx, dir, f.limits.git, func(ctx context.Context) (err error) {
			commit, err = repo.checkOut(ctx, cmp.Or(s.Ref, "HEAD"))
			return err
		})
		if err != nil {
			return err
		}
		local.Digest, err = digestOf(ctx, filepath.Join(repo.tree(), s.Dir), repo.tree())
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("commit %s has no %s", commit, s.Dir)
		} else if err != nil {
			return errors.New(strings.ReplaceAll(err.Error(), repo.tree()+string(filepath.Separator), ""))
		}
		s.Ref = cmp.Or(s.Ref, commit)
		local.Name = publicName(s)
		local.Path = filepath.Join(f.cache.treePath(commit), s.Dir)
		return f.keepTree(ctx, repo, commit, local)
	})
	return local, err
}

// keepTree moves a checkout into the cache. A sound one that is there already stays, as it may be in use.
func (f *Fetcher) keepTree(ctx context.Context, repo clone, commit string, local Local) error {
	target := f.cache.treePath(commit)
	if err := cache.Move(repo.tree(), target); !errors.Is(err, fs.ErrExist) {
		return err
	}
	if digest, err := digestOf(ctx, local.Path, ""); err == nil && digest == local.Digest {
		return nil
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if err := os.Rename(target, filepath.Join(repo.dir, "damaged")); err != nil {
		return err
	}
	return os.Rename(repo.tree(), target)
}
