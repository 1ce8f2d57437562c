package images

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
)

const saveTimeout = 10 * time.Minute

var (
	pathLike = regexp.MustCompile(`^[./~]|\.(tar|tgz|tar\.gz)$`)
	imageID  = regexp.MustCompile(`^(sha256:)?[a-f0-9]{12,64}$`)
	// notInEngine matches what Docker and podman say of an image that they do not have.
	notInEngine = regexp.MustCompile(`(?i)no such image|reference does not exist|image not known`)
)

// resolveOverride finds the target that stands in for repo. Whatever goes wrong is the lab's
// and never ErrMissing: the add-on did not ask for this image.
func (s *Store) resolveOverride(ctx context.Context, repo name.Repository, target string) (*resolved, error) {
	r, err := s.resolveTarget(ctx, repo, target)
	if errors.Is(err, ErrMissing) {
		err = errors.New(err.Error())
	}
	if err != nil {
		return nil, fmt.Errorf("--image %s: %w", target, err)
	}
	override := *r
	override.Origin, override.From = "override", target
	return &override, nil
}

func (s *Store) resolveTarget(ctx context.Context, repo name.Repository, target string) (*resolved, error) {
	local, err := s.targets.do(ctx, s.tasks, target, func(ctx context.Context) ([]*archivedImage, error) {
		info, err := os.Stat(target)
		if pathLike.MatchString(target) || err == nil && (!info.IsDir() || isLayout(target)) {
			return s.openArchive(ctx, target)
		}
		return s.save(ctx, target)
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
	r, err := s.resolve(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("it is no file and not in the local engine, and as a remote image: %w", err)
	}
	return r, nil
}

// choose picks an archive's only image, or else the only one in repo.
func choose(imgs []*archivedImage, repo name.Repository) (*archivedImage, error) {
	inRepo := slices.DeleteFunc(slices.Clone(imgs), func(img *archivedImage) bool {
		return !slices.ContainsFunc(img.names, func(n name.Reference) bool { return n.Context().Name() == repo.Name() })
	})
	named := slices.DeleteFunc(slices.Clone(imgs), func(img *archivedImage) bool { return len(img.names) == 0 })
	for _, set := range [][]*archivedImage{inRepo, named, imgs} {
		if len(set) > 0 && !slices.ContainsFunc(set, func(img *archivedImage) bool { return img.id != set[0].id }) {
			return set[0], nil
		}
	}
	return nil, fmt.Errorf("it holds several images, and not exactly one of them is named %s", repo.Name())
}

// save exports an image from the local engine. It returns nothing if there is no such image.
// Any other failure is an error, since a remote image of the same name would be the wrong build.
func (s *Store) save(ctx context.Context, target string) ([]*archivedImage, error) {
	if !imageID.MatchString(target) {
		if _, err := parse(target); err != nil { // which also keeps options out of the command
			return nil, err
		}
		if !strings.Contains(target[strings.LastIndex(target, "/")+1:], ":") {
			target += ":latest" // or Docker saves every tag
		}
	}
	if s.engine == "" {
		return nil, nil
	}
	f, err := s.cache.scratch()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, s.engine, "save", target)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = f, &stderr, time.Second
	if err := cmd.Run(); err != nil {
		if errors.Is(err, exec.ErrNotFound) || notInEngine.Match(stderr.Bytes()) {
			return nil, f.Close()
		}
		return nil, errors.Join(fmt.Errorf("%s save %s: %w: %.400s", s.engine, target, err, bytes.TrimSpace(stderr.Bytes())), f.Close())
	}
	s.closeLater(f)
	from := s.engine + " save " + target
	files, err := indexTar(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	return s.listImages(from, files)
}
