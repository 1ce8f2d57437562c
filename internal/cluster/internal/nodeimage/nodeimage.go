// Package nodeimage finds the node image of a release, and builds one if kind has published none.
package nodeimage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	builder "sigs.k8s.io/kind/pkg/build/nodeimage"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/versions"
)

// builtRepository has the images that were built. They stay in the engine for later runs.
const builtRepository = "localhost/seatrial/node"

// A Finder looks for each image once, so that a build that fails is not repeated for every cell.
type Finder struct {
	// downloads is the site of the server archives.
	// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/build/nodeimage/internal/kube/builder_remote.go
	downloads string

	mu    sync.Mutex
	found map[string]answer
}

type answer struct {
	image string
	err   error
}

// NewFinder returns a Finder that builds from Kubernetes' own downloads.
func NewFinder() *Finder {
	return &Finder{downloads: "https://dl.k8s.io", found: map[string]answer{}}
}

// Find names the node image of a release. The engine may have yet to pull it.
func (f *Finder) Find(ctx context.Context, o cluster.Options, release versions.Kubernetes) (string, error) {
	if o.NodeImage != "" || release.Pinned() {
		return o.Image(release), nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	a, known := f.found[release.Image]
	if !known {
		a.image, a.err = f.find(ctx, release, o.Offline)
	}
	if ctx.Err() == nil {
		f.found[release.Image] = a
	}
	return a.image, a.err
}

func (f *Finder) find(ctx context.Context, release versions.Kubernetes, offline bool) (string, error) {
	built := builtRepository + ":" + release.Version
	e, noEngine := engine.Find(ctx)
	has := func(image string) bool {
		_, err := e.ImageID(ctx, image)
		return err == nil
	}
	switch {
	case noEngine == nil && has(release.Image):
		return release.Image, nil
	case noEngine == nil && has(built):
		return built, nil
	case offline || !unpublished(ctx, release.Image):
		return release.Image, nil
	case e.Program != engine.Docker:
		return "", fmt.Errorf("kind has published no image %s, and its builder needs Docker: "+
			"give an image with --node-image, or an older version with --k8s", release.Image)
	}
	slog.WarnContext(ctx, "kind has published no image "+release.Image+", so "+built+" is being built, which takes some minutes")
	archive := fmt.Sprintf("%s/%s/kubernetes-server-linux-%s.tar.gz", f.downloads, release.Version, e.Arch)
	if err := build(ctx, built, archive, e.Arch); err != nil {
		return "", fmt.Errorf("kind has published no image %s, and none could be built: %w; "+
			"if %s is not out yet, name a pre-release, as in --k8s %s.0-rc.0", release.Image, err, release.Version, release)
	}
	return built, nil
}

// unpublished reports whether the registry says that it lacks the tag. Any other trouble is for the pull to report.
func unpublished(ctx context.Context, image string) bool {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	ref, err := name.ParseReference(image)
	if err == nil {
		_, err = remote.Head(ref, remote.WithContext(ctx))
	}
	refusal, ok := errors.AsType[*transport.Error](err)
	return ok && refusal.StatusCode == http.StatusNotFound
}

// build runs kind's builder. That takes no context, so if ctx ends first it goes on until the process does.
func build(ctx context.Context, image, archive, arch string) error {
	_, err := rescue.Interruptible(ctx, func() (none struct{}, _ error) {
		return none, builder.Build(builder.WithImage(image), builder.WithBuildType("url"), builder.WithKubeParam(archive), builder.WithArch(arch))
	})
	return err
}
