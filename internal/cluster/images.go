package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
)

// containerdName spells an image reference as containerd stores it: in full, and without a tag if it has a digest.
func containerdName(ref string) (string, error) {
	parsed, err := name.ParseReference(ref)
	if err != nil {
		return "", err
	}
	if parsed.Context().RegistryStr() == name.DefaultRegistry {
		return strings.TrimPrefix(parsed.Name(), "index."), nil
	}
	return parsed.Name(), nil
}

// HasImage reports whether the nodes still have an image that they came with. ref is as a pod writes it.
func (c *Cluster) HasImage(ref string) bool {
	image, err := containerdName(ref)
	if _, forgotten := c.forgotten.Load(image); err != nil || forgotten || len(c.nodes) == 0 {
		return false
	}
	return slices.Contains(c.baseline.images[c.nodes[0].String()], image)
}

// ForgetImage takes an image's name off every node, so that the next container pulls it through the mirror.
// Running containers keep their image. ref is as a pod writes it.
func (c *Cluster) ForgetImage(ctx context.Context, ref string) error {
	image, err := containerdName(ref)
	if err != nil {
		return err
	}
	if c.HasImage(ref) {
		c.forgotten.Store(image, true)
		c.Spoil()
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, node := range c.nodes {
		if _, err := c.run(ctx, node, "ctr", "--namespace", "k8s.io", "images", "remove", image); err != nil {
			return fmt.Errorf("remove the image %s from %s: %w", ref, node, err)
		}
	}
	return nil
}
