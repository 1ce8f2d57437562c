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

	"github.com/seatrial/seatrial/internal/lists"
)

// readContents decodes a table of contents, if the archive has it.
func (a *archive) readContents(member string, into any) error {
	body, err := readDocument(a.files, member)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("%s: %w", member, err)
	}
	return nil
}

// listLayout reads index.json, the table of contents of an OCI layout.
// Package layout reads only folders, and a tar of many gigabytes would have to be unpacked for it.
func (a *archive) listLayout() ([]*archivedImage, error) {
	var index v1.IndexManifest
	if err := a.readContents("index.json", &index); err != nil {
		return nil, err
	}
	// Signatures and attestations are not images, and other platforms count only if there is nothing else.
	entries := slices.DeleteFunc(index.Manifests, func(d v1.Descriptor) bool {
		return d.Annotations["io.containerd.manifest.subject"] != ""
	})
	fit := a.arch.fit
	fitting := map[string]bool{} // by names, and "" for any
	for _, d := range entries {
		if fit(d.Platform) > 1 {
			fitting[""] = true
			fitting[namesOf(d)] = true
		}
	}
	entries = slices.DeleteFunc(entries, func(d v1.Descriptor) bool { return fit(d.Platform) == 0 && fitting[namesOf(d)] })
	slices.SortStableFunc(entries, func(x, y v1.Descriptor) int { return fit(y.Platform) - fit(x.Platform) })

	var imgs []*archivedImage
	for _, d := range entries {
		imgs = append(imgs, &archivedImage{
			archive: a,
			id:      d.Digest.String(),
			names:   annotatedNames(d),
			digest:  d.Digest.String(),
			load:    func(ctx context.Context) (*manifest, error) { return a.listed(ctx, d.Digest) },
		})
	}
	return imgs, nil
}

// listed returns an entry's manifest. Docker 25.0.0 shuffles the layers in it, and has them right in manifest.json.
func (a *archive) listed(ctx context.Context, digest v1.Hash) (*manifest, error) {
	m, err := a.manifest(ctx, digest)
	if err != nil || m.blobs == nil {
		return m, err
	}
	members := lists.Map(m.blobs, func(d v1.Descriptor) string { return blobName(d.Digest) })
	var other *savedImage
	for _, e := range a.saved {
		if e.Config != members[0] {
			continue
		}
		if slices.Equal(e.Layers, members[1:]) {
			return m, nil
		}
		other = &e
	}
	if other == nil {
		return m, nil
	}
	return a.describe(ctx, *other)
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

func namesOf(d v1.Descriptor) string {
	return strings.Trim(fmt.Sprint(annotatedNames(d)), "[]")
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
