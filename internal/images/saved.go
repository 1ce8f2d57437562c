package images

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

var zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}

// A savedImage is an entry in manifest.json, the table of contents that docker save writes.
// Package tarball reads these too, but it compresses every layer to learn its digest.
// See https://github.com/google/go-containerregistry/blob/v0.22.1/pkg/v1/partial/uncompressed.go
type savedImage struct {
	Config   string
	RepoTags []string
	Layers   []string
}

func (a *archive) listSaved() ([]*archivedImage, error) {
	if err := a.readContents("manifest.json", &a.saved); err != nil {
		return nil, err
	}
	var imgs []*archivedImage
	for _, e := range a.saved {
		imgs = append(imgs, &archivedImage{
			archive: a,
			id:      "config " + e.Config,
			names:   validNames(e.RepoTags),
			load:    func(ctx context.Context) (*manifest, error) { return a.describe(ctx, e) },
		})
	}
	return imgs, nil
}

// describe writes the manifest that docker save leaves out.
func (a *archive) describe(ctx context.Context, e savedImage) (*manifest, error) {
	body, err := readDocument(a.files, e.Config)
	if err != nil {
		return nil, err
	}
	var config struct{ RootFS v1.RootFS }
	if err := json.Unmarshal(body, &config); err != nil {
		return nil, fmt.Errorf("%s: %w", e.Config, err)
	}
	if len(config.RootFS.DiffIDs) != len(e.Layers) {
		return nil, fmt.Errorf("%s lists %d layers, and manifest.json %d", e.Config, len(config.RootFS.DiffIDs), len(e.Layers))
	}
	digest, err := a.hash(ctx, e.Config)
	if err != nil {
		return nil, err
	}
	a.paths.LoadOrStore(digest, e.Config)
	m := v1.Manifest{
		SchemaVersion: 2,
		MediaType:     types.OCIManifestSchema1,
		Config:        v1.Descriptor{MediaType: types.OCIConfigJSON, Digest: digest, Size: int64(len(body))},
		Layers:        make([]v1.Descriptor, len(e.Layers)),
	}
	for i, member := range e.Layers {
		if m.Layers[i], err = a.describeLayer(ctx, member, config.RootFS.DiffIDs[i]); err != nil {
			return nil, err
		}
		a.paths.LoadOrStore(m.Layers[i].Digest, member)
	}
	return encodeManifest(m)
}

// describeLayer keeps a layer as it is stored. The digest of an uncompressed one is its diff ID.
func (a *archive) describeLayer(ctx context.Context, member string, diffID v1.Hash) (v1.Descriptor, error) {
	r, size, err := a.files.open(member)
	if err != nil {
		return v1.Descriptor{}, fmt.Errorf("%w: %w", errIncomplete, err)
	}
	defer r.Close()
	d := v1.Descriptor{MediaType: types.OCIUncompressedLayer, Digest: diffID, Size: size}
	switch magic := firstBytes(r); {
	case bytes.HasPrefix(magic, gzipMagic):
		d.MediaType = types.OCILayer
	case bytes.HasPrefix(magic, zstdMagic):
		d.MediaType = types.OCILayerZStd
	default:
		return d, nil
	}
	d.Digest, err = a.hash(ctx, member)
	return d, err
}
