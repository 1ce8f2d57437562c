package images

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	maxDocument   = 8 << 20 // bytes in a manifest, an index or a configuration
	maxIndexDepth = 4
)

// content is where the parts of an image are kept.
type content interface {
	manifest(ctx context.Context, digest v1.Hash) (*manifest, error)
	// blob opens a layer or configuration. A reader never yields all of one that fails its digest.
	blob(ctx context.Context, d v1.Descriptor) (io.ReadSeekCloser, error)
}

// A manifest is an image's manifest or an index of them.
type manifest struct {
	body      []byte
	digest    v1.Hash
	mediaType types.MediaType
	children  []v1.Descriptor // of an index
	blobs     []v1.Descriptor // of an image: its configuration, then its layers
}

// resolved is an image that is known to exist for this platform.
type resolved struct {
	Image
	content content
	// chain leads from what the reference names, through any indexes, to this platform's manifest.
	chain []*manifest
}

func (r *resolved) blobs() []v1.Descriptor { return r.chain[len(r.chain)-1].blobs }

func parseManifest(body []byte) (*manifest, error) {
	if len(body) > maxDocument {
		return nil, fmt.Errorf("a manifest is larger than the limit of %d MiB", maxDocument>>20)
	}
	var doc struct {
		MediaType types.MediaType `json:"mediaType"`
		Manifests []v1.Descriptor `json:"manifests"`
		Config    *v1.Descriptor  `json:"config"`
		Layers    []v1.Descriptor `json:"layers"`
	}
	if err := json.Unmarshal(body, &doc); err != nil {
		return nil, fmt.Errorf("not an image manifest: %w", err)
	}
	digest, _, err := v1.SHA256(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	m := &manifest{body: body, digest: digest}
	switch {
	case doc.Config != nil:
		m.mediaType = cmp.Or(doc.MediaType, types.OCIManifestSchema1)
		m.blobs = append([]v1.Descriptor{*doc.Config}, doc.Layers...)
	case doc.Manifests != nil:
		m.mediaType = cmp.Or(doc.MediaType, types.OCIImageIndex)
		m.children = doc.Manifests
	default:
		return nil, fmt.Errorf("manifest %s is neither in OCI format nor in Docker's schema 2", digest)
	}
	for _, d := range slices.Concat(m.blobs, m.children) {
		if d.Digest.Hex == "" || d.Size < 0 {
			return nil, fmt.Errorf("manifest %s lists a part without a digest or a size", digest)
		}
	}
	return m, nil
}

func encodeManifest[M v1.Manifest | v1.IndexManifest](m M) (*manifest, error) {
	body, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	return parseManifest(body)
}

// An arch is the architecture of the nodes, which run Linux.
type arch string

// descend follows top down to the manifest for the nodes.
func (a arch) descend(ctx context.Context, c content, top *manifest, origin, from string) (*resolved, error) {
	r := &resolved{Image: Image{Origin: origin, From: from, Digest: top.digest.String()}, content: c, chain: []*manifest{top}}
	for m := top; m.blobs == nil; {
		if len(r.chain) > maxIndexDepth {
			return nil, fmt.Errorf("indexes are nested more than %d deep", maxIndexDepth)
		}
		child, err := a.choose(m.children)
		if err != nil {
			return nil, err
		}
		if m, err = c.manifest(ctx, child.Digest); err != nil {
			return nil, fmt.Errorf("the manifest for linux/%s: %w", a, err)
		}
		r.chain = append(r.chain, m)
	}
	r.Config = r.blobs()[0].Digest.String()
	return r, nil
}

func (a arch) choose(children []v1.Descriptor) (v1.Descriptor, error) {
	var best v1.Descriptor
	var bestFit int
	var others []string
	for _, d := range children {
		if f := a.fit(d.Platform); f > bestFit {
			best = d
			bestFit = f
		} else if f == 0 && d.Platform.OS != "unknown" { // "unknown" marks an attestation
			others = append(others, d.Platform.String())
		}
	}
	if bestFit == 0 {
		return best, fmt.Errorf("%w: it is not built for this host's architecture, linux/%s, but only for [%s]",
			ErrMissing, a, strings.Join(others, " "))
	}
	return best, nil
}

// fit ranks a platform for the nodes: the higher the better, and 0 if they cannot run it.
func (a arch) fit(p *v1.Platform) int {
	switch {
	case p == nil:
		return 1
	case p.OS != "linux" || p.Architecture != string(a):
		return 0
	case p.Variant == "" || p.Variant == "v1" || p.Variant == "v8":
		return 3
	}
	return 2
}

// verify reads r to its end and compares it with want.
func verify(ctx context.Context, r io.Reader, want v1.Hash) error {
	h, err := v1.Hasher(want.Algorithm)
	if err != nil {
		return err
	}
	if _, err := io.Copy(h, interruptible{ctx, r}); err != nil {
		return err
	}
	if got := fmt.Sprintf("%s:%x", want.Algorithm, h.Sum(nil)); got != want.String() {
		return fmt.Errorf("%s is corrupt: its content has the digest %s", want, got)
	}
	return nil
}
