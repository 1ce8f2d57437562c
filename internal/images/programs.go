package images

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
)

const programsTimeout = 30 * time.Minute

// Programs returns a folder in the cache that holds kube-apiserver and etcd from a kind node image.
// The image comes from an archive, the local engine or its registry, and no container is started.
// An offline Store finds the folder again by the same name. Every error is the lab's.
func (s *Store) Programs(ctx context.Context, nodeImage string) (dir string, err error) {
	if runtime.GOOS != "linux" {
		return "", fmt.Errorf("the programs in a node image run only on Linux; on %s, name a folder with kube-apiserver and etcd in --api-binaries", runtime.GOOS)
	}
	ref, err := parse(nodeImage)
	if err != nil {
		return "", err
	}
	dir, err = s.programs.do(ctx, s.tasks, ref.Name(), func(ctx context.Context) (string, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, programsTimeout, fmt.Errorf("not done after %s", programsTimeout))
		defer cancel()
		return s.findPrograms(ctx, ref, nodeImage)
	})
	if err != nil {
		return "", fmt.Errorf("taking kube-apiserver and etcd out of %s: %w", nodeImage, labs(err))
	}
	return dir, nil
}

func (s *Store) findPrograms(ctx context.Context, ref name.Reference, spelled string) (string, error) {
	known := s.cache.programsOf(ref)
	_, pinned := ref.(name.Digest)
	if pinned && known != "" {
		return known, nil
	}
	if s.archived[ref.Name()] == nil {
		if id := s.inspect(ctx, spelled); id != "" {
			dir, err := s.keepPrograms(ctx, ref, id, func(dir string) error { return s.extractSaved(ctx, id, dir) })
			// Docker's containerd store may save an image without the layers that it shares with another.
			// By digest, the registry has the same image.
			if !errors.Is(err, errIncomplete) || !pinned || s.upstream.puller == nil {
				return dir, err
			}
		}
		if s.upstream.puller == nil && known != "" {
			return known, nil
		}
	}
	img, err := s.resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	return s.keepPrograms(ctx, ref, img.blobs()[0].Digest.Hex, func(dir string) error { return extract(ctx, img, dir) })
}

// extractSaved gives the export's disk space back at once, because a run may need twenty of them.
func (s *Store) extractSaved(ctx context.Context, id, dir string) error {
	f, err := s.export(ctx, id)
	if err != nil {
		return err
	}
	defer f.Close()
	imgs, err := s.listExport(f, id)
	if err != nil {
		return err
	}
	img, err := imgs[0].resolve(ctx)
	if err != nil {
		return err
	}
	return extract(ctx, img, dir)
}

// keepPrograms returns the folder of the image with this ID, which fill makes if no run has yet.
func (s *Store) keepPrograms(ctx context.Context, ref name.Reference, id string, fill func(dir string) error) (string, error) {
	dir := s.cache.programsDir(id)
	if !holdsPrograms(dir) {
		if err := s.extracting.Acquire(ctx, 1); err != nil {
			return "", context.Cause(ctx)
		}
		defer s.extracting.Release(1)
		if err := s.cache.makePrograms(ctx, id, fill); err != nil {
			return "", err
		}
	}
	if s.cache.programsOf(ref) == dir { // and the cache may be read-only
		return dir, nil
	}
	return dir, s.cache.write(s.cache.programsRefPath(ref), []byte(id))
}

// labs takes ErrMissing out of the failure of an image that the add-on did not ask for.
func labs(err error) error {
	if errors.Is(err, ErrMissing) {
		return errors.New(err.Error())
	}
	return err
}
