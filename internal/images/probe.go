package images

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Probe is an image that every mirror serves without a network, for linux/amd64 and linux/arm64.
// It runs as user 65532, ignores its arguments, sleeps for ever, and exits with 0 on SIGTERM.
const Probe = "seatrial.local/probe:1"

func (s *Store) resolveProbe(ctx context.Context) (*resolved, error) {
	p, err := buildProbe()
	if err != nil {
		return nil, fmt.Errorf("building the probe image: %w", err)
	}
	return s.arch.descend(ctx, p, p.index, "archive", "built in")
}

// probe is the content of Probe.
type probe struct {
	index *manifest
	parts map[v1.Hash][]byte
}

var buildProbe = sync.OnceValues(func() (*probe, error) {
	p := &probe{parts: map[v1.Hash][]byte{}}
	index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	for _, program := range sleepers {
		d, err := p.addImage(program)
		if err != nil {
			return nil, err
		}
		d.Platform = &v1.Platform{OS: "linux", Architecture: program.arch}
		index.Manifests = append(index.Manifests, d)
	}
	body, err := json.Marshal(index)
	if err != nil {
		return nil, err
	}
	p.index, err = parseManifest(body)
	return p, err
})

func (p *probe) addImage(program sleeper) (v1.Descriptor, error) {
	files, err := probeLayer(program)
	if err != nil {
		return v1.Descriptor{}, err
	}
	layer, err := p.add(types.OCIUncompressedLayer, files)
	if err != nil {
		return v1.Descriptor{}, err
	}
	body, err := json.Marshal(v1.ConfigFile{
		OS:           "linux",
		Architecture: program.arch,
		Config:       v1.Config{Entrypoint: []string{"/probe"}, User: "65532:65532"},
		RootFS:       v1.RootFS{Type: "layers", DiffIDs: []v1.Hash{layer.Digest}},
	})
	if err != nil {
		return v1.Descriptor{}, err
	}
	config, err := p.add(types.OCIConfigJSON, body)
	if err != nil {
		return v1.Descriptor{}, err
	}
	body, err = json.Marshal(v1.Manifest{SchemaVersion: 2, MediaType: types.OCIManifestSchema1, Config: config, Layers: []v1.Descriptor{layer}})
	if err != nil {
		return v1.Descriptor{}, err
	}
	return p.add(types.OCIManifestSchema1, body)
}

func probeLayer(program sleeper) ([]byte, error) {
	executable, err := program.executable()
	if err != nil {
		return nil, err
	}
	var layer bytes.Buffer
	w := tar.NewWriter(&layer)
	if err := w.WriteHeader(&tar.Header{Name: "probe", Mode: 0o755, Size: int64(len(executable))}); err != nil {
		return nil, err
	}
	_, err = w.Write(executable)
	err = errors.Join(err, w.Close())
	return layer.Bytes(), err
}

func (p *probe) add(mediaType types.MediaType, body []byte) (v1.Descriptor, error) {
	digest, size, err := v1.SHA256(bytes.NewReader(body))
	p.parts[digest] = body
	return v1.Descriptor{MediaType: mediaType, Digest: digest, Size: size}, err
}

func (p *probe) manifest(_ context.Context, digest v1.Hash) (*manifest, error) {
	return parseManifest(p.parts[digest])
}

func (p *probe) blob(_ context.Context, d v1.Descriptor) (io.ReadSeekCloser, error) {
	return nopCloser{bytes.NewReader(p.parts[d.Digest])}, nil
}
