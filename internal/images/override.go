package images

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/seatrial/seatrial/internal/lists"
)

var (
	pathLike = regexp.MustCompile(`^[./~]|\.(tar|tgz|tar\.gz)$`)
	imageID  = regexp.MustCompile(`^(sha256:)?[a-f0-9]{12,64}$`)
)

// resolveOverride finds the target that stands in for repo. No failure is ErrMissing,
// because the add-on did not ask for this image.
func (m *Mirror) resolveOverride(ctx context.Context, repo name.Repository, target string) (*resolved, error) {
	r, err := m.resolveTarget(ctx, repo, target)
	if err != nil {
		return nil, fmt.Errorf("--image %s: %w", target, notMissing(err))
	}
	override := *r
	override.Origin = "override"
	override.From = target
	return &override, nil
}

func (m *Mirror) resolveTarget(ctx context.Context, repo name.Repository, target string) (*resolved, error) {
	s := m.store
	local, err := share(ctx, s.tasks, &s.targets, target, func(ctx context.Context) ([]*archivedImage, error) {
		info, err := os.Stat(target)
		if pathLike.MatchString(target) || err == nil && (!info.IsDir() || isLayout(target)) {
			return s.openArchive(ctx, target)
		}
		return s.openLocal(ctx, target)
	})
	if err != nil {
		return nil, err
	}
	if len(local) > 0 {
		img, err := choose(local, repo)
		if err != nil {
			return nil, err
		}
		return img.resolve(ctx)
	}
	if imageID.MatchString(target) {
		return nil, errors.New("the local engine has no image with this ID")
	}
	ref, err := parse(target)
	if err != nil {
		return nil, err
	}
	r, err := m.resolveOriginal(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("it is no file and not in the local engine, and as a remote image: %w", err)
	}
	return r, nil
}

// choose picks an archive's only image, or else the only one in repo.
func choose(imgs []*archivedImage, repo name.Repository) (*archivedImage, error) {
	inRepo := lists.Filter(imgs, func(img *archivedImage) bool {
		return slices.ContainsFunc(img.names, func(n name.Reference) bool { return n.Context().Name() == repo.Name() })
	})
	named := lists.Filter(imgs, func(img *archivedImage) bool { return len(img.names) > 0 })
	for _, set := range [][]*archivedImage{inRepo, named, imgs} {
		if len(set) > 0 && !slices.ContainsFunc(set, func(img *archivedImage) bool { return img.id != set[0].id }) {
			return set[0], nil
		}
	}
	return nil, fmt.Errorf("it holds several images, and not exactly one of them is named %s", repo.Name())
}
