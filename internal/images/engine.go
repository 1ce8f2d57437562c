package images

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

const (
	inspectTimeout = 30 * time.Second
	saveTimeout    = 10 * time.Minute
)

var (
	// notInEngine matches what Docker and podman say of an image that they do not have.
	notInEngine    = regexp.MustCompile(`(?i)no such image|reference does not exist|image not known`)
	errNotInEngine = errors.New("the local engine has no such image")
)

// inspect returns the ID of an image in the local engine, or nothing.
// An engine that does not answer has no image: nobody needs one to run these programs.
func (s *Store) inspect(ctx context.Context, ref string) string {
	if s.engine == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.engine, "image", "inspect", "--format", "{{.Id}}", ref)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	id := strings.TrimSpace(string(out))
	if err != nil || !imageID.MatchString(id) {
		return ""
	}
	return strings.TrimPrefix(id, "sha256:") // which podman leaves out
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
	f, err := s.export(ctx, target)
	if errors.Is(err, errNotInEngine) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s.closeLater(f)
	return s.listExport(f, target)
}

// export returns the output of the engine's save command, in a file that is gone once it is closed.
func (s *Store) export(ctx context.Context, target string) (*os.File, error) {
	f, err := s.cache.scratch()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, saveTimeout, fmt.Errorf("not done within the limit of %s", saveTimeout))
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, s.engine, "save", target)
	// Through a pipe, since a confined engine, such as a snap, may not write to a file in the cache.
	out := &spool{file: f, room: s.room}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = out, &stderr, 5*time.Second
	switch err := cmd.Run(); {
	case err == nil:
		return f, nil
	case errors.Is(err, exec.ErrNotFound) || notInEngine.Match(stderr.Bytes()):
		return nil, errors.Join(errNotInEngine, f.Close())
	default:
		err = cmp.Or(out.err, context.Cause(ctx), err)
		return nil, errors.Join(fmt.Errorf("%s save %s: %w: %.400s", s.engine, target, err, bytes.TrimSpace(stderr.Bytes())), f.Close())
	}
}

func (s *Store) listExport(f *os.File, target string) ([]*archivedImage, error) {
	from := s.engine + " save " + target
	files, err := indexTar(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	return s.listImages(from, files)
}
