package kind

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

func (i *instance) recordImages(ctx context.Context) error {
	i.images = map[string][]string{}
	for _, n := range i.nodes {
		names, err := n.run(ctx, "ctr", "--namespace", "k8s.io", "images", "list", "--quiet")
		if err != nil {
			return err
		}
		i.images[n.name] = strings.Fields(names)
	}
	return nil
}

// restoreImages removes what a cell has pulled. An image that stayed would hide a missing one, or a new build of the same name.
func (i *instance) restoreImages(ctx context.Context) error {
	for _, n := range i.nodes {
		list, err := n.run(ctx, "ctr", "--namespace", "k8s.io", "images", "list")
		if err != nil {
			return err
		}
		if pulled := pulledImages(list, i.images[n.name], i.Reuse > 0); len(pulled) > 0 {
			if _, err := n.run(ctx, append([]string{"ctr", "--namespace", "k8s.io", "images", "remove"}, pulled...)...); err != nil {
				return err
			}
		}
	}
	return nil
}

// pulledImages picks from the output of `ctr images list` the names that the node did not come with.
// With keepLayers, it leaves out the ID of each image that has a name too, as those of the last cell do.
// A pod then still has to ask the mirror for its image, but fetches only the layers that have changed.
func pulledImages(list string, own []string, keepLayers bool) (pulled []string) {
	digests, named := map[string]string{}, map[string]bool{}
	isID := func(name string) bool { return strings.HasPrefix(name, "sha256:") }
	for _, line := range strings.Split(list, "\n")[1:] {
		// The columns are the name, the media type and the digest.
		if columns := strings.Fields(line); len(columns) >= 3 && !slices.Contains(own, columns[0]) {
			name, digest := columns[0], columns[2]
			pulled = append(pulled, name)
			digests[name] = digest
			named[digest] = named[digest] || !isID(name)
		}
	}
	return slices.DeleteFunc(pulled, func(name string) bool { return keepLayers && isID(name) && named[digests[name]] })
}

func (i *instance) HasImage(ref string) bool {
	_, forgotten := i.forgotten.Load(fullName(ref))
	return !forgotten && slices.Contains(i.images[i.nodes[0].name], fullName(ref))
}

// ForgetImage removes only the name, since that is all that the kubelet asks containerd for.
func (i *instance) ForgetImage(ctx context.Context, ref string) error {
	if i.HasImage(ref) {
		i.forgotten.Store(fullName(ref), true)
		i.cluster.MarkDirty()
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, n := range i.nodes {
		if _, err := n.run(ctx, "ctr", "--namespace", "k8s.io", "images", "remove", fullName(ref)); err != nil {
			return fmt.Errorf("remove the image %s: %w", ref, err)
		}
	}
	return nil
}
