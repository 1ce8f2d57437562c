package step

import (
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
	mu sync.Mutex
	// current holds the answers under the overrides in force, and all those of the whole cell.
	current map[string]evidence.Image
	all     []evidence.Image
}

// resolve looks up the images of the latest operation's documents and of the pods that are not the cluster's.
func (b *imageBook) resolve(ctx context.Context, c *cluster.Cluster, e *evidence.Evidence) []evidence.Image {
	var names []string
	for _, d := range e.Latest().Documents {
		if !d.Test() {
			names = append(names, d.Images...)
		}
	}
	for _, p := range e.Pods {
		for _, container := range p.Containers {
			if p.Live() && p.Role != evidence.RoleCluster && container.Image != images.Probe {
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
			if image = lookUp(ctx, c, ref); ctx.Err() != nil {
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
	if len(a.tested.Documents) == 0 {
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
