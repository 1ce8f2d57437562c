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

const removeOtherImages = `ctr --namespace k8s.io images list --quiet | grep -vxFf <(printf '%s\n' "$@") |
xargs -r ctr --namespace k8s.io images remove`

// restoreImages removes what a cell has pulled. An image that stayed would hide a missing one, or a new build of the same name.
func (i *instance) restoreImages(ctx context.Context) error {
	for _, n := range i.nodes {
		if _, err := n.script(ctx, removeOtherImages, i.images[n.name]...); err != nil {
			return err
		}
	}
	return nil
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
