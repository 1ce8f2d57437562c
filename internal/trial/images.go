package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// An imageIndex remembers where each image comes from.
type imageIndex struct {
	mu sync.Mutex
	// current holds the answers under the overrides in force, and all those of the whole trial.
	current map[string]evidence.Image
	all     []evidence.Image
	// tested is set once the release under test has been rendered.
	tested bool
}

// resolveImages looks up the images of the latest operation's documents and of the pods that are not the cluster's.
func (t *Trial) resolveImages(ctx context.Context, e *evidence.Evidence) []evidence.Image {
	// Where no node pulls from the mirror, only a release run has a reason to ask.
	if !t.Cluster.Can(spec.PullsFromMirror) && t.Public == nil {
		return nil
	}
	index := &t.images
	index.mu.Lock()
	defer index.mu.Unlock()
	var found []evidence.Image
	for _, ref := range t.imageNames(e) {
		image, known := index.current[ref]
		if !known {
			if image = t.lookUpImage(ctx, e, ref); ctx.Err() != nil {
				continue
			}
			index.add(image)
		}
		for _, other := range index.all {
			if other.Config == image.Config && other.Config != "" && other.Digest != image.Digest {
				image.Aliases = append(image.Aliases, other.Digest)
			}
		}
		found = append(found, image)
	}
	return found
}

func (index *imageIndex) add(image evidence.Image) {
	if index.current == nil {
		index.current = map[string]evidence.Image{}
	}
	index.current[image.Name] = image
	if !slices.ContainsFunc(index.all, func(known evidence.Image) bool { return reflect.DeepEqual(known, image) }) {
		index.all = append(index.all, image)
	}
}

func (t *Trial) imageNames(e *evidence.Evidence) []string {
	var names []string
	for _, d := range e.Latest().Documents {
		if !d.Test() {
			names = append(names, d.Images...)
		}
	}
	for _, p := range e.Pods {
		for _, container := range p.Containers {
			if p.Live() && p.Role != evidence.RoleCluster && p.Role != evidence.RoleTest && container.Image != t.Cluster.ProbeImage() {
				names = append(names, container.Image)
			}
		}
	}
	return lists.Sorted(names)
}

func (t *Trial) lookUpImage(ctx context.Context, e *evidence.Evidence, ref string) evidence.Image {
	image := evidence.Image{Name: ref, Origin: evidence.FromUpstream}
	if t.Cluster.Can(spec.PullsFromMirror) {
		image = t.askMirror(ctx, ref)
	}
	if t.Public == nil || e.Addon.NotUnderTest || image.Origin == evidence.FromNowhere {
		return image
	}
	// An image that the user has supplied need not be published yet.
	digest, err := t.Public(ctx, image.Name)
	switch {
	case image.Supplied() && (err != nil || digest != image.Digest):
		image.Private = "the build under test is not what its registry has under that name"
	case errors.Is(err, images.ErrMissing):
		image.Missing = "without credentials or a cache: " + err.Error()
	case err != nil:
		image.Unreachable = err.Error()
	default:
		image.Public = true
		image.Digest = cmp.Or(image.Digest, digest)
	}
	return image
}

func (t *Trial) askMirror(ctx context.Context, ref string) evidence.Image {
	found, err := t.Cluster.Mirror.Resolve(ctx, ref)
	image := evidence.Image{Name: ref, Origin: found.Origin, From: found.From, Digest: found.Digest, Config: found.Config}
	switch {
	case t.Cluster.HasImage(ref) && !image.Supplied():
		return evidence.Image{Name: ref, Origin: evidence.FromNode}
	case errors.Is(err, images.ErrMissing):
		return evidence.Image{Name: ref, Origin: evidence.FromNowhere, Missing: err.Error()}
	case err != nil:
		return evidence.Image{Name: ref, Origin: evidence.FromNowhere, Unreachable: err.Error()}
	}
	return image
}

// Images lists every image that the subject has asked for.
func (t *Trial) Images() []evidence.Image {
	t.images.mu.Lock()
	defer t.images.mu.Unlock()
	return slices.Clone(t.images.all)
}

// ServeImages sets the mirror's overrides for the release that is about to go in. They replace only the images under test.
func (t *Trial) ServeImages(next Installation) {
	overrides := map[string]string{}
	maps.Copy(overrides, t.Cell.PrerequisiteImages)
	var except []string
	underTest := t.UnderTest(next.Package)
	if underTest {
		maps.Copy(overrides, t.Cell.Images)
	}
	if underTest && t.installed.Package != next.Package {
		// Pods of the old release may restart while the new one goes in.
		except = lists.Without(t.installed.Render.Images(), next.Render.Images())
	}
	t.Cluster.Mirror.Override(overrides, except)

	t.images.mu.Lock()
	defer t.images.mu.Unlock()
	clear(t.images.current)
	t.images.tested = t.images.tested || underTest && (len(next.Render.Documents) > 0 || next.Package.Release.Command != nil)
}

// EvictStaleImages makes the nodes pull again each image that they hold in another build than the mirror now serves.
// A node would otherwise go on running the old build under an unchanged tag.
func (t *Trial) EvictStaleImages(ctx context.Context, e *evidence.Evidence) error {
	if !t.Cluster.Can(spec.PullsFromMirror) {
		return nil
	}
	earlier := t.Images()
	for _, image := range e.Images {
		changed := slices.ContainsFunc(earlier, func(was evidence.Image) bool { return was.Name == image.Name && was.Digest != image.Digest })
		if changed || image.Supplied() && t.Cluster.HasImage(image.Name) {
			if err := t.Cluster.ForgetImage(ctx, image.Name); err != nil {
				return fmt.Errorf("remove the nodes' copy of %s: %w", image.Name, err)
			}
		}
	}
	return nil
}

// UnusedOverrides lists the names under `images` or --image that nothing in the release under test refers to.
func (t *Trial) UnusedOverrides() []string {
	if !t.images.tested || !t.Cluster.Can(spec.PullsFromMirror) {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Cell.Images)), func(name string) bool {
		return slices.ContainsFunc(t.Images(), func(image evidence.Image) bool {
			return image.Origin == evidence.FromOverride && images.SameName(name, image.Name)
		})
	})
}
