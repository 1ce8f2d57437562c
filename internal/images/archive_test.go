package images

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func newImage() v1.Image { return must(random.Image(2048, 2)) }

func indexOf(byArch map[string]v1.Image) v1.ImageIndex {
	var index v1.ImageIndex = empty.Index
	for arch, img := range byArch {
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: img, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}})
	}
	return index
}

type tagged struct {
	image v1.Image
	tags  []string
}

// dockerSave writes the format of Docker before version 25: plain layers, repeated ones as links.
func dockerSave(t *testing.T, imgs ...tagged) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	add := func(name string, body []byte) {
		check(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(body))}))
		must(w.Write(body))
	}
	var toc []savedImage
	stored := map[v1.Hash]string{}
	for i, img := range imgs {
		entry := savedImage{Config: must(img.image.ConfigName()).Hex + ".json", RepoTags: img.tags}
		add(entry.Config, must(img.image.RawConfigFile()))
		for j, layer := range must(img.image.Layers()) {
			member := fmt.Sprintf("%d-%d/layer.tar", i, j)
			entry.Layers = append(entry.Layers, member)
			if first, ok := stored[must(layer.DiffID())]; ok {
				check(t, w.WriteHeader(&tar.Header{Name: member, Typeflag: tar.TypeSymlink, Linkname: "../" + first}))
				continue
			}
			stored[must(layer.DiffID())] = member
			add(member, must(io.ReadAll(must(layer.Uncompressed()))))
		}
		toc = append(toc, entry)
	}
	add("manifest.json", must(json.Marshal(toc)))
	check(t, w.Close())
	return out.Bytes()
}

func writeFile(t *testing.T, dir, name string, body []byte) string {
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, body, 0o755))
	return path
}

func gzipped(t *testing.T, body []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write(body))
	check(t, w.Close())
	return out.Bytes()
}

func tarred(t *testing.T, dir string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	check(t, w.AddFS(os.DirFS(dir)))
	check(t, w.Close())
	return out.Bytes()
}

func annotated(key, value string) layout.Option {
	return layout.WithAnnotations(map[string]string{key: value})
}

func TestArchiveFormats(t *testing.T) {
	const ref = "example.test/team/app:v1"
	img := newImage()
	ociLayout := func(dir string, o ...layout.Option) string {
		check(t, must(layout.Write(dir, empty.Index)).AppendImage(img, o...))
		return dir
	}
	ociName := annotated("org.opencontainers.image.ref.name", ref)
	for format, write := range map[string]func(dir string){
		"docker save": func(dir string) { writeFile(t, dir, "app.tar", dockerSave(t, tagged{img, []string{ref}})) },
		"gzipped, in a subfolder": func(dir string) {
			writeFile(t, dir, "my images/app.tgz", gzipped(t, dockerSave(t, tagged{img, []string{ref}})))
		},
		"compressed layers": func(dir string) {
			check(t, tarball.WriteToFile(filepath.Join(dir, "app"), must(name.NewTag(ref)), img))
		},
		"the folder is a layout": func(dir string) { ociLayout(dir, ociName) },
		"layout folder":          func(dir string) { ociLayout(filepath.Join(dir, "app"), ociName) },
		"layout tar":             func(dir string) { writeFile(t, dir, "app.tar", tarred(t, ociLayout(t.TempDir(), ociName))) },
		"containerd's name": func(dir string) {
			ociLayout(dir, annotated("io.containerd.image.name", ref), annotated("org.opencontainers.image.ref.name", "v1"))
		},
		"layout named by manifest.json": func(dir string) {
			entry := savedImage{Config: "blobs/sha256/" + must(img.ConfigName()).Hex, RepoTags: []string{ref}}
			for _, layer := range must(img.Layers()) {
				entry.Layers = append(entry.Layers, "blobs/sha256/"+must(layer.Digest()).Hex)
			}
			unpacked := ociLayout(t.TempDir())
			writeFile(t, unpacked, "manifest.json", must(json.Marshal([]savedImage{entry})))
			writeFile(t, dir, "app.tar", tarred(t, unpacked))
		},
		"index with only this platform saved": func(dir string) {
			other := newImage()
			p := must(layout.Write(dir, empty.Index))
			check(t, p.AppendIndex(indexOf(map[string]v1.Image{runtime.GOARCH: img, "mips": other}), ociName))
			check(t, p.RemoveBlob(must(other.Digest())))
		},
	} {
		t.Run(format, func(t *testing.T) {
			dir := t.TempDir()
			write(dir)
			for _, other := range []string{"README", "notes.md", ".DS_Store", "SHA256SUMS"} {
				writeFile(t, dir, other, []byte("text"))
			}
			n := newNode(t, Options{Dirs: []string{dir}, Offline: true})
			n.wantImage(ref, img)
			if got := must(n.Resolve(t.Context(), ref)); got.Origin != "archive" || !strings.HasPrefix(got.From, dir) {
				t.Errorf("got %+v", got)
			}
			check(t, n.store.Mirror().Prefetch(t.Context(), ref))
		})
	}
}

func TestSeveralImagesAndTags(t *testing.T) {
	base, shadowed := newImage(), newImage()
	derived := must(mutate.AppendLayers(base, must(random.Layer(100, types.DockerLayer))))
	first := writeFile(t, t.TempDir(), "a.tar", dockerSave(t, tagged{base, []string{"base:1", "base:latest"}}, tagged{derived, []string{"team/derived:2"}}))
	second := writeFile(t, t.TempDir(), "b.tar", dockerSave(t, tagged{shadowed, []string{"base:1"}}))
	n := newNode(t, Options{Dirs: []string{first, second}, Offline: true})

	for _, layer := range n.wantImage("docker.io/team/derived:2", derived).blobs[1:] {
		if layer.MediaType != types.OCIUncompressedLayer {
			t.Errorf("a plain layer is served as %s", layer.MediaType)
		}
	}
	n.wantImage("docker.io/library/base:1", base)
	n.wantImage("base", base)
	if err := n.resolveError("base:2"); !errors.Is(err, ErrMissing) {
		t.Errorf("a tag that no archive has: %v", err)
	}
}

func TestLayoutServesByDigest(t *testing.T) {
	dir, img := t.TempDir(), newImage()
	check(t, must(layout.Write(dir, empty.Index)).AppendImage(img, annotated("io.containerd.image.name", "app:1")))
	newNode(t, Options{Dirs: []string{dir}, Offline: true}).wantImage("app:other@"+must(img.Digest()).String(), img)
}

func TestBadArchivesAreNamed(t *testing.T) {
	good := dockerSave(t, tagged{newImage(), []string{"app:1"}})
	files := t.TempDir()
	writeFile(t, files, "hello", nil)
	for problem, tc := range map[string]struct {
		body []byte
		want string
	}{
		"web page":     {[]byte("<html>" + strings.Repeat(" ", 1000)), "not an image archive"},
		"empty":        {nil, "not an image archive"},
		"other tar":    {tarred(t, files), "not an image archive"},
		"cut off":      {good[:len(good)/2], "cut off"},
		"cut off gzip": {gzipped(t, good)[:1000], "decompressing"},
		"saved by ID":  {dockerSave(t, tagged{image: newImage()}), "no image in it has a name"},
	} {
		t.Run(problem, func(t *testing.T) {
			path := writeFile(t, t.TempDir(), "bad.tar", tc.body)
			_, err := Open(Options{Dirs: []string{filepath.Dir(path)}, CacheDir: t.TempDir()})
			wantError(t, err, path)
			wantError(t, err, tc.want)
		})
	}
	_, err := Open(Options{Dirs: []string{filepath.Join(files, "absent")}, CacheDir: t.TempDir()})
	wantError(t, err, "absent")
}

func TestCorruptLayerIsAnInfrastructureError(t *testing.T) {
	img := newImage()
	body := dockerSave(t, tagged{img, []string{"app:1"}})
	layer := must(io.ReadAll(must(must(img.Layers())[0].Uncompressed())))
	body[bytes.Index(body, layer)+1000]++
	n := newNode(t, Options{Dirs: []string{writeFile(t, t.TempDir(), "app.tar", body)}, Offline: true})

	check(t, n.resolveError("app:1")) // which reads no layer
	_, err := n.pull("app:1")
	wantError(t, err, "status 502")
	if got := n.Troubles(); len(got) != 1 || !strings.Contains(got[0], "app.tar: 0-0/layer.tar is corrupt") {
		t.Errorf("got troubles %q", got)
	}
}

func TestIncompleteLayoutIsAnInfrastructureError(t *testing.T) {
	dir, img := t.TempDir(), newImage()
	p := must(layout.Write(dir, empty.Index))
	check(t, p.AppendImage(img, annotated("io.containerd.image.name", "app:1")))
	check(t, p.RemoveBlob(must(must(img.Layers())[1].Digest())))
	err := newNode(t, Options{Dirs: []string{dir}, Offline: true}).resolveError("app:1")
	wantError(t, err, "incomplete")
	if errors.Is(err, ErrMissing) {
		t.Error("a damaged archive counts as a missing image")
	}
}

func TestLayoutCannotReadOutsideItself(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "private.json", []byte("{}"))
	writeFile(t, dir, "app/oci-layout", nil)
	writeFile(t, dir, "app/manifest.json", []byte(`[{"Config": "../private.json", "RepoTags": ["app:1"]}]`))
	wantError(t, newNode(t, Options{Dirs: []string{dir}, Offline: true}).resolveError("app:1"), "outside the archive")
}

func TestTwoBuildsOfOneNameInAFolderAreRefused(t *testing.T) {
	dir, same := t.TempDir(), newImage()
	for _, file := range []string{"a.tar", "b.tar"} {
		writeFile(t, dir, file, dockerSave(t, tagged{newImage(), []string{"mine:dev"}}, tagged{same, []string{"base:1"}}))
	}
	n := newNode(t, Options{Dirs: []string{dir}, Offline: true})
	n.wantImage("base:1", same)
	wantError(t, n.resolveError("mine:dev"), "different builds")
}
