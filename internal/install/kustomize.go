package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/rescue"
)

// notFetched matches kustomize's errors for a remote resource that did not come, which is not the add-on's defect.
var notFetched = regexp.MustCompile(`Get "https?://|timeout running '|no 'git' program|` +
	`git fetch .*(?s:.*)(?:unable to access|Could not read from remote)|status code (?:429|5\d\d)`)

var errOffline = errors.New("which --offline keeps kustomize from fetching: run with a network, or name a local copy")

// build returns when kustomize does or ctx ends. Kustomize takes no context, and minutes for thousands of objects.
func (p *Package) build(ctx context.Context) error {
	files, err := rescue.Interruptible(ctx, func() ([]File, error) { return manifest.Kustomize(p.Sources[0].Path, p.Offline) })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if remote, ok := errors.AsType[*manifest.RemoteError](err); ok {
		return fmt.Errorf("kustomize: %s names %s, %w", remote.File, redact.URLs(remote.Address), errOffline)
	}
	if err != nil && notFetched.MatchString(err.Error()) {
		return err
	}
	if p.broken = err; err == nil {
		p.Batches = [][]File{files}
		// The output covers the bases too, which may lie outside the folder or be remote.
		p.Sources[0].Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(files[0].Text)))
	}
	return nil
}
