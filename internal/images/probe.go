package images

import (
	"archive/tar"
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Probe is an image that every mirror serves without a network. It runs as user 65532. If its first argument
// is "http" or "tcp" it makes that request. Otherwise it sleeps for ever, and exits with 0 on SIGTERM.
const Probe = "seatrial.local/probe:1"

const packTimeout = 2 * time.Minute

var (
	//go:embed probe/probe.sh
	probeScript string
	//go:embed probe/pack.sh
	packScript string
)

// ProbeSendsRequest reports whether a decoded object has a container in which Probe is to make a request.
// No other image can stand in for that one.
func ProbeSendsRequest(object any) bool {
	switch value := object.(type) {
	case []any:
		return slices.ContainsFunc(value, ProbeSendsRequest)
	case map[string]any:
		if args, _ := value["args"].([]any); value["image"] == Probe && len(args) > 0 {
			return args[0] == "http" || args[0] == "tcp"
		}
		return ProbeSendsRequest(slices.Collect(maps.Values(value)))
	}
	return false
}

// A Node lends its programs to the probe image, which therefore fits its architecture and needs no download.
type Node struct {
	// Image identifies the node image. The nodes of one image share one probe image.
	Image string
	// Exec runs a command in the node.
	Exec func(ctx context.Context, stdout io.Writer, argv ...string) error
}

// SetNode names one of the nodes that pull from m. Without one, the probe image resolves but cannot run.
func (m *Mirror) SetNode(node Node) { m.node.Store(&node) }

func (s *Store) resolveProbe(ctx context.Context, node *Node) (*resolved, error) {
	if node == nil {
		node = new(Node)
	}
	return share(ctx, s.tasks, &s.probes, node.Image, func(ctx context.Context) (*resolved, error) {
		script, err := scriptLayer()
		if err != nil {
			return nil, err
		}
		layers := []*io.SectionReader{script}
		if node.Exec != nil {
			programs, err := s.programsLayer(ctx, node)
			if err != nil {
				return nil, fmt.Errorf("copying bash and curl from the node: %w", err)
			}
			layers = append(layers, programs)
		}
		image := builtImage{}
		index, err := image.addIndex(layers)
		if err != nil {
			return nil, err
		}
		return s.arch.descend(ctx, image, index, "archive", "built in")
	})
}

func scriptLayer() (*io.SectionReader, error) {
	var layer bytes.Buffer
	w := tar.NewWriter(&layer)
	var errs []error
	// Without nsswitch.conf, an older glibc does not read the pod's hostAliases.
	for _, file := range [][2]string{{"probe", probeScript}, {"etc/nsswitch.conf", "hosts: files dns\n"}} {
		errs = append(errs, w.WriteHeader(&tar.Header{Name: file[0], Mode: 0o755, Size: int64(len(file[1]))}))
		_, err := io.WriteString(w, file[1])
		errs = append(errs, err)
	}
	err := errors.Join(append(errs, w.Close())...)
	return section(layer.Bytes()), err
}

func (s *Store) programsLayer(ctx context.Context, node *Node) (*io.SectionReader, error) {
	ctx, cancel := context.WithTimeout(ctx, packTimeout)
	defer cancel()
	f, err := s.spool(func(w io.Writer) error { return node.Exec(ctx, w, "bash", "-c", packScript) })
	if err != nil {
		return nil, err
	}
	s.closeLater(f)
	size, err := f.Seek(0, io.SeekEnd)
	return io.NewSectionReader(f, 0, size), err
}

// A builtImage has the parts of an image that Seatrial made. Packages mutate and static could make it too,
// but would hold some 20 MB in memory for each node image of a run.
type builtImage map[v1.Hash]*io.SectionReader

// addIndex lists the same layers for both architectures: they came from the node that will pull them.
func (b builtImage) addIndex(layers []*io.SectionReader) (*manifest, error) {
	image := v1.Manifest{SchemaVersion: 2, MediaType: types.OCIManifestSchema1}
	config := v1.ConfigFile{
		OS:     "linux",
		Config: v1.Config{Entrypoint: []string{"/probe"}, User: "65532:65532", Env: []string{"PATH=/usr/bin:/bin"}},
		RootFS: v1.RootFS{Type: "layers"},
	}
	for _, layer := range layers {
		d, err := b.add(types.OCIUncompressedLayer, layer)
		if err != nil {
			return nil, err
		}
		image.Layers = append(image.Layers, d)
		config.RootFS.DiffIDs = append(config.RootFS.DiffIDs, d.Digest)
	}
	index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	for _, config.Architecture = range []string{"amd64", "arm64"} {
		var err error
		if image.Config, err = b.addJSON(types.OCIConfigJSON, config); err != nil {
			return nil, err
		}
		d, err := b.addJSON(image.MediaType, image)
		if err != nil {
			return nil, err
		}
		d.Platform = config.Platform()
		index.Manifests = append(index.Manifests, d)
	}
	return encodeManifest(index)
}

func (b builtImage) addJSON(mediaType types.MediaType, document any) (v1.Descriptor, error) {
	body, err := json.Marshal(document)
	if err != nil {
		return v1.Descriptor{}, err
	}
	return b.add(mediaType, section(body))
}

func (b builtImage) add(mediaType types.MediaType, part *io.SectionReader) (v1.Descriptor, error) {
	digest, size, err := v1.SHA256(part)
	b[digest] = part
	return v1.Descriptor{MediaType: mediaType, Digest: digest, Size: size}, err
}

func (b builtImage) manifest(_ context.Context, digest v1.Hash) (*manifest, error) {
	body, err := io.ReadAll(io.NewSectionReader(b[digest].Outer()))
	if err != nil {
		return nil, err
	}
	return parseManifest(body)
}

func (b builtImage) blob(_ context.Context, d v1.Descriptor) (io.ReadSeekCloser, error) {
	return nopCloser{io.NewSectionReader(b[d.Digest].Outer())}, nil
}

func section(body []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body)))
}
