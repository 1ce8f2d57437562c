package images

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// listLayout reads index.json, the table of contents of an OCI layout.
func (a *archive) listLayout() ([]*archivedImage, error) {
	body, err := readDocument(a.files, "index.json")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var index v1.IndexManifest
	if err := json.Unmarshal(body, &index); err != nil {
		return nil, fmt.Errorf("index.json: %w", err)
	}
	// Signatures and attestations are not images, and other platforms count only if there is nothing else.
	entries := slices.DeleteFunc(index.Manifests, func(d v1.Descriptor) bool {
		return d.Annotations["io.containerd.manifest.subject"] != ""
	})
	if slices.ContainsFunc(entries, func(d v1.Descriptor) bool { return fit(d.Platform) > 1 }) {
		entries = slices.DeleteFunc(entries, func(d v1.Descriptor) bool {
			return fit(d.Platform) == 0 && len(annotatedNames(d)) == 0
		})
	}
	slices.SortStableFunc(entries, func(x, y v1.Descriptor) int { return fit(y.Platform) - fit(x.Platform) })

	var imgs []*archivedImage
	for _, d := range entries {
		imgs = append(imgs, &archivedImage{
			archive: a,
			id:      d.Digest.String(),
			names:   annotatedNames(d),
			digest:  d.Digest.String(),
			load:    func(ctx context.Context) (*manifest, error) { return a.manifest(ctx, d.Digest) },
		})
	}
	return imgs, nil
}

// annotatedNames returns the full references of an entry. The OCI annotation often holds only a tag.
func annotatedNames(d v1.Descriptor) []name.Reference {
	var refs []string
	for _, key := range []string{"io.containerd.image.name", "org.opencontainers.image.ref.name"} {
		for ref := range strings.SplitSeq(d.Annotations[key], ",") {
			if strings.ContainsAny(ref, ":/") {
				refs = append(refs, ref)
			}
		}
	}
	return validNames(refs)
}

// validNames leaves out what no node can ask for.
func validNames(refs []string) []name.Reference {
	var names []name.Reference
	for _, ref := range refs {
		if parsed, err := parse(ref); err == nil {
			names = append(names, parsed)
		}
	}
	return names
}
