package images

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/seatrial/seatrial/internal/cache"
)

const programsTimeout = 30 * time.Minute

var programNames = []string{"kube-apiserver", "etcd"}

// Programs returns a folder in the cache that holds kube-apiserver and etcd from a kind node image.
// The image comes from an archive, the local engine or its registry, and no container is started.
// An offline Store finds the folder again by the same name. No error is ErrMissing.
func (s *Store) Programs(ctx context.Context, nodeImage string) (dir string, err error) {
	if runtime.GOOS != "linux" {
		return "", fmt.Errorf("the programs in a node image run only on Linux; "+
			"on %s, name a folder with kube-apiserver and etcd in --api-binaries", runtime.GOOS)
	}
	ref, err := parse(nodeImage)
	if err != nil {
		return "", err
	}
	dir, err = share(ctx, s.tasks, &s.programs, ref.Name(), func(ctx context.Context) (string, error) {
		ctx, cancel := withLimit(ctx, programsTimeout)
		defer cancel()
		return s.findPrograms(ctx, ref, nodeImage)
	})
	if err != nil {
		return "", fmt.Errorf("taking kube-apiserver and etcd out of %s: %w", nodeImage, notMissing(err))
	}
	return dir, nil
}

// SourceOf returns the ID of the image from which Programs has filled a folder.
func SourceOf(programs string) string { return "sha256:" + filepath.Base(programs) }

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
			if !errors.Is(err, errIncomplete) || !pinned || s.upstream.client == nil {
				return dir, err
			}
		}
		if s.upstream.client == nil && known != "" {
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
	imgs, f, err := s.export(ctx, id)
	if err != nil {
		return err
	}
	defer f.Close()
	img, err := imgs[0].resolve(ctx)
	if err != nil {
		return err
	}
	return extract(ctx, img, dir)
}

// keepPrograms returns the folder of the image with this ID, which fill makes if no run has yet.
func (s *Store) keepPrograms(ctx context.Context, ref name.Reference, id string, fill func(dir string) error) (string, error) {
	dir := s.cache.Path("programs", id)
	if !holdsPrograms(dir) {
		if err := s.extracting.Acquire(ctx, 1); err != nil {
			return "", context.Cause(ctx)
		}
		defer s.extracting.Release(1)
		if err := s.cache.makePrograms(ctx, id, fill); err != nil {
			return "", err
		}
	}
	if s.cache.programsOf(ref) == dir { // nothing is written, so the cache may be read-only
		return dir, nil
	}
	return dir, s.cache.Write(s.cache.refPath(ref)+".programs", []byte(id))
}

// programsOf returns the folder of the image that ref named when it was last asked for, or nothing.
func (c imageCache) programsOf(ref name.Reference) string {
	id, _ := os.ReadFile(c.refPath(ref) + ".programs")
	if dir := c.Path("programs", string(id)); imageID.Match(id) && holdsPrograms(dir) {
		return dir
	}
	return ""
}

func holdsPrograms(dir string) bool {
	for _, program := range programNames {
		if info, err := os.Stat(filepath.Join(dir, program)); err != nil || info.Size() == 0 || info.Mode()&0o100 == 0 {
			return false
		}
	}
	return true
}

// makePrograms lets fill write a folder that then appears whole, unless another run is first.
func (c imageCache) makePrograms(ctx context.Context, id string, fill func(dir string) error) error {
	if err := os.MkdirAll(c.Path("locks", id), 0o700); err != nil {
		return cache.WriteError(err)
	}
	lock, err := cache.Lock(ctx, c.Path("locks", id))
	if err != nil {
		return err
	}
	defer lock.Close()
	dir := c.Path("programs", id)
	if holdsPrograms(dir) {
		return nil
	}
	return c.InTemp(func(staging string) error {
		if err := errors.Join(os.RemoveAll(dir), fill(staging)); err != nil {
			return err
		}
		return cache.Move(staging, dir)
	})
}

// notMissing takes ErrMissing out of the failure of an image that the add-on did not ask for.
func notMissing(err error) error {
	if errors.Is(err, ErrMissing) {
		return errors.New(err.Error())
	}
	return err
}
