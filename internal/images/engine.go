package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/engine"
)

const (
	inspectTimeout = 30 * time.Second
	saveTimeout    = 10 * time.Minute
)

// inspect returns the ID of an image in the local engine, or nothing.
// An engine that does not answer has no image: nobody needs one to run these programs.
func (s *Store) inspect(ctx context.Context, ref string) string {
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	id, err := s.engine.ImageID(ctx, ref)
	if err != nil || !imageID.MatchString(id) {
		return ""
	}
	return strings.TrimPrefix(id, "sha256:") // which podman leaves out
}

// engineInfo returns the engine's description of itself. One that does not answer has no settings for registries.
func (s *Store) engineInfo() []byte {
	ctx, cancel := context.WithTimeout(s.tasks.ctx, inspectTimeout)
	defer cancel()
	info, _ := s.engine.Output(ctx, "info", "--format", "{{json .}}")
	return []byte(info)
}

// openLocal exports an image from the local engine. It returns nothing if there is no such image.
// Any other failure is an error, since a remote image of the same name would be the wrong build.
func (s *Store) openLocal(ctx context.Context, target string) ([]*archivedImage, error) {
	if !imageID.MatchString(target) {
		if _, err := parse(target); err != nil { // which also keeps options out of the command
			return nil, err
		}
		if !strings.Contains(target[strings.LastIndex(target, "/")+1:], ":") {
			target += ":latest" // or Docker saves every tag
		}
	}
	if s.engine.Program == "" {
		return nil, nil
	}
	imgs, f, err := s.export(ctx, target)
	if errors.Is(err, engine.ErrNoImage) {
		return nil, nil
	} else if err == nil {
		s.closeLater(f)
	}
	return imgs, err
}

// export lists the output of the engine's save command. The images can be read until the file is closed.
func (s *Store) export(ctx context.Context, target string) ([]*archivedImage, *os.File, error) {
	ctx, cancel := withLimit(ctx, saveTimeout)
	defer cancel()
	// Through a pipe, since a confined engine, such as a snap, may not write to a file in the cache.
	f, err := s.spool(func(w io.Writer) error { return s.engine.Save(ctx, target, w) })
	if err != nil {
		return nil, nil, err
	}
	from := s.engine.Program + " save " + target
	imgs, err := s.listTar(from, f)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s: %w", from, err), f.Close())
	}
	return imgs, f, nil
}
