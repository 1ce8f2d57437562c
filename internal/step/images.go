package step

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/install"
)

// An imageBook remembers where each image comes from.
type imageBook struct {
	public func(context.Context, string) (string, error)

	mu sync.Mutex
	// current holds the answers under the overrides in force, and all those of the whole cell.
	current map[string]evidence.Image
	all     []evidence.Image
}

// resolve looks up the images of the latest operation's documents and of the pods that are not the cluster's.
func (b *imageBook) resolve(ctx context.Context, c *cluster.Cluster, e *evidence.Evidence) []evidence.Image {
	// Elsewhere no node pulls from the mirror, so only a release has a reason to ask.
	if !c.Whole() && b.public == nil {
		return nil
	}
	var names []string
	for _, d := range e.Latest().Documents {
		if !d.Test() {
			names = append(names, d.Images...)
		}
	}
	for _, p := range e.Pods {
		for _, container := range p.Containers {
			if p.Live() && p.Role != evidence.RoleCluster && container.Image != c.ProbeImage() {
				names = append(names, container.Image)
			}
		}
	}
	slices.Sort(names)
	b.mu.Lock()
	defer b.mu.Unlock()
	var found []evidence.Image
	for _, ref := range slices.Compact(names) {
		image, known := b.current[ref]
		if !known {
			if image = (evidence.Image{Name: ref, Origin: "upstream"}); c.Whole() {
				image = lookUp(ctx, c, ref)
			}
			if b.public != nil && !e.Addon.Bystander && image.Origin != "missing" {
				image = b.asStranger(ctx, image)
			}
			if ctx.Err() != nil {
				continue
			}
			if b.current == nil {
				b.current = map[string]evidence.Image{}
			}
			b.current[ref] = image
			if !slices.Contains(b.all, image) {
				b.all = append(b.all, image)
			}
		}
		found = append(found, image)
	}
	return found
}

// asStranger adds whether anybody could pull an image. One that the user has supplied need not be out yet.
func (b *imageBook) asStranger(ctx context.Context, image evidence.Image) evidence.Image {
	supplied := image.Origin == "override" || image.Origin == "archive"
	digest, err := b.public(ctx, image.Name)
	switch {
	case supplied && (err != nil || digest != image.Digest):
		image.Private = "the build under test is not what its registry has under that name"
	case errors.Is(err, images.ErrMissing):
		image.Missing = "without credentials or a cache: " + err.Error()
	case err != nil:
		image.Unreachable = err.Error()
	default:
		image.Public, image.Digest = true, cmp.Or(image.Digest, digest)
	}
	return image
}

func lookUp(ctx context.Context, c *cluster.Cluster, ref string) evidence.Image {
	found, err := c.Mirror.Resolve(ctx, ref)
	if err == nil {
		return evidence.Image{Name: ref, Origin: found.Origin, From: found.From, Digest: found.Digest}
	}
	if parsed, invalid := name.ParseReference(ref); invalid == nil && c.HasImage(strings.TrimPrefix(parsed.Name(), "index.")) {
		return evidence.Image{Name: ref, Origin: "node"}
	}
	if errors.Is(err, images.ErrMissing) {
		return evidence.Image{Name: ref, Origin: "missing", Missing: err.Error()}
	}
	return evidence.Image{Name: ref, Origin: "missing", Unreachable: err.Error()}
}

// Images lists every image that the subject has asked for.
func (a *Actor) Images() []evidence.Image {
	a.images.mu.Lock()
	defer a.images.mu.Unlock()
	return slices.Clone(a.images.all)
}

// serveImages sets the overrides for the release that is about to go in. They replace only the images under test.
func (a *Actor) serveImages(pkg *install.Package, render install.Render) {
	cell := a.subject.Cell
	overrides := map[string]string{}
	maps.Copy(overrides, cell.PrerequisiteImages)
	var except []string
	if pkg == a.subject.Current && !a.subject.Prerequisite {
		maps.Copy(overrides, cell.Images)
		if a.installed != pkg {
			now := render.Images()
			except = slices.DeleteFunc(a.render.Images(), func(ref string) bool { return slices.Contains(now, ref) })
		}
		a.tested = render
	}
	a.cluster.Mirror.Override(overrides, except)
	a.images.mu.Lock()
	defer a.images.mu.Unlock()
	clear(a.images.current)
}

// UnusedOverrides lists the names under `images` or --image that nothing in the release under test refers to.
func (a *Actor) UnusedOverrides() []string {
	if len(a.tested.Documents) == 0 || !a.cluster.Whole() {
		return nil
	}
	var refs []string
	for _, image := range a.Images() {
		if image.Origin == "override" {
			refs = append(refs, image.Name)
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.subject.Cell.Images)), func(override string) bool {
		return slices.ContainsFunc(refs, func(ref string) bool { return images.SameName(override, ref) })
	})
}
