//go:build linux

package images

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/sync/errgroup"
)

const (
	bin          = "usr/local/bin/"
	contentStore = "var/lib/containerd/io.containerd.content.v1.content/blobs/sha256/"
)

// programFor returns an ELF header with a label behind it.
func programFor(machine elf.Machine, label string) string {
	header := elf.Header64{Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Machine: uint16(machine), Version: 1}
	return string(must(binary.Append(nil, binary.LittleEndian, header))) + label
}

func program(label string) string { return programFor(machines[runtime.GOARCH], label) }

// tarOf takes names and contents by turns. A content of "-> x" is a symbolic link and "=> x" a hard one.
func tarOf(files ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		header, body := &tar.Header{Name: files[i]}, files[i+1]
		for arrow, kind := range map[string]byte{"-> ": tar.TypeSymlink, "=> ": tar.TypeLink} {
			if target, ok := strings.CutPrefix(body, arrow); ok {
				header.Typeflag, header.Linkname, body = kind, target, ""
			}
		}
		header.Size = int64(len(body))
		must(0, w.WriteHeader(header))
		must(w.Write([]byte(body)))
	}
	must(0, w.Close())
	return out.String()
}

func imageOf(layers ...string) v1.Image {
	img := empty.Image
	for _, layer := range layers {
		img = must(mutate.AppendLayers(img, must(tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(layer)), nil }))))
	}
	return img
}

func unpackedNode() v1.Image {
	return imageOf(tarOf("kind/layers/1/"+bin+"kube-apiserver", program("kube-apiserver"), "kind/layers/2/"+bin+"etcd", program("etcd")))
}

func wantPrograms(t *testing.T, s *Store, ref string) {
	t.Helper()
	dir, err := s.Programs(t.Context(), ref)
	check(t, err)
	for _, name := range programNames {
		if got := must(os.ReadFile(filepath.Join(dir, name))); string(got) != program(name) || must(os.Lstat(filepath.Join(dir, name))).Mode() != 0o700 {
			t.Errorf("%s is %q, or cannot be run", name, got)
		}
	}
	if got := must(os.ReadDir(dir)); len(got) != 2 {
		t.Errorf("the folder holds %v", got)
	}
}

func TestProgramsOfEveryLayout(t *testing.T) {
	server, etcd, old := program("kube-apiserver"), program("etcd"), program("old")
	serverLayer, etcdLayer := tarOf(bin+"kube-apiserver", server), tarOf("./"+bin+"etcd", etcd, bin+"etcd-3.4.3", old, bin+"etcdctl", old)
	stored := func(etcdFiles ...string) []string {
		return []string{tarOf(contentStore+"0", `{"layers": []}`, contentStore+"1", string(gzipped(t, []byte(tarOf(etcdFiles...)))), contentStore+"2", "", contentStore+"3", serverLayer)}
	}
	const snapshots = "var/lib/containerd/io.containerd.snapshotter.v1.overlayfs/snapshots/"
	for form, layers := range map[string][]string{
		"content store":        stored(bin+"etcd", etcd, bin+"etcd-3.4.3", old),
		"etcd as a link":       stored(bin+"etcd", "-> etcd-3.4.3", bin+"etcd-3.5.0", old, bin+"etcd-3.4.3", etcd),
		"etcd as a hard link":  stored(bin+"etcd-3.4.3", etcd, bin+"etcd-3.5.0", old, bin+"etcd", "=> "+bin+"etcd-3.4.3"),
		"etcd only by version": stored(bin+"etcd-3.4.9", old, bin+"etcd-3.4.13", etcd, bin+"etcd-3.3.17", old),
		"two architectures":    {tarOf(contentStore+"0", tarOf(bin+"etcd", programFor(elf.EM_MIPS, "etcd")), contentStore+"1", etcdLayer, contentStore+"2", serverLayer)},
		"snapshots":            {tarOf(snapshots+"1/fs/"+bin+"etcd", etcd, snapshots+"2/fs/"+bin+"kube-apiserver", server)},
		"saved images":         {tarOf("kind/images/4.tar", tarOf("ab.json", "{}", "ab/layer.tar", etcdLayer), "kind/images/kube-apiserver.tar", tarOf("blobs/sha256/cd", serverLayer))},
		"built upon":           {tarOf(contentStore+"1", etcdLayer, contentStore+"2", tarOf(bin+"kube-apiserver", old)), tarOf(contentStore+"3", serverLayer), tarOf("etc/motd", "")},
		"names that climb":     {tarOf("../../"+bin+"etcd", etcd, "/../"+bin+"kube-apiserver", server)},
	} {
		t.Run(form, func(t *testing.T) {
			o, cache := newOrigin(t), t.TempDir()
			img := imageOf(append([]string{tarOf("etc/base", "")}, layers...)...)
			ref := o.push("node:1", indexOf(map[string]v1.Image{runtime.GOARCH: img, "mips": newImage()}))
			s := newNode(t, Options{CacheDir: cache}).store
			wantPrograms(t, s, ref)
			if got, want := SourceOf(must(s.Programs(t.Context(), ref))), must(img.ConfigName()).String(); got != want {
				t.Errorf("the programs are said to be from %s, want %s", got, want)
			}
			for i, d := range must(img.Manifest()).Layers {
				if s.cache.has(d) || i == 0 && o.count(d.Digest.Hex) > 0 {
					t.Errorf("layer %d was kept, or fetched without need", i)
				}
			}
			o.server.Close()
			wantPrograms(t, newNode(t, Options{CacheDir: cache, Offline: true}).store, ref)
		})
	}
}

func TestProgramsFollowATagAndTrustADigest(t *testing.T) {
	o, cache, img := newOrigin(t), t.TempDir(), unpackedNode()
	ref := o.push("node:1", img)
	pinned := ref + "@" + must(img.Digest()).String()
	for _, name := range []string{ref, pinned} {
		wantPrograms(t, newNode(t, Options{CacheDir: cache}).store, name)
	}
	o.push("node:1", imageOf(tarOf(bin+"kube-apiserver", program(""), bin+"etcd", "-> /bin/sh")))
	s := newNode(t, Options{CacheDir: cache}).store
	if wantPrograms(t, s, pinned); o.count("/") > 0 {
		t.Errorf("asked %q", o.requests)
	}
	_, err := s.Programs(t.Context(), ref)
	wantError(t, err, "holds no etcd")
	if _, err := s.Programs(t.Context(), o.host+"/node:2"); err == nil || errors.Is(err, ErrMissing) {
		t.Errorf("got %v, want the infrastructure's error", err)
	}
}

func TestProgramsFromAnArchiveOrTheEngine(t *testing.T) {
	const ref = "localhost/lab/node:1.30"
	img, dir, cache := unpackedNode(), t.TempDir(), t.TempDir()
	archive := writeFile(t, dir, "node.tar", dockerSave(t, tagged{img, []string{ref}}))
	wantPrograms(t, newNode(t, Options{Dirs: []string{archive}, Offline: true}).store, ref)

	engine := writeFile(t, dir, "engine", fmt.Appendf(nil, `#!/bin/sh
case "$*" in
"image inspect --format {{.Id}} %s") echo sha256:%s ;;
"save %[2]s") cat %q && rm %[3]q ;;
*) exit 1 ;;
esac`, ref, must(img.ConfigName()).Hex, archive))
	for _, engine := range []string{engine, engine, "false", ""} { // only the first can save it
		wantPrograms(t, newNode(t, Options{CacheDir: cache, Engine: engine, Offline: true}).store, ref)
	}
}

func TestProgramsComeFromTheRegistryIfTheEngineLostALayer(t *testing.T) {
	o, img, dir := newOrigin(t), unpackedNode(), t.TempDir()
	ref := o.push("node:1", img)
	p := must(layout.Write(dir, empty.Index))
	check(t, errors.Join(p.AppendImage(img), p.RemoveBlob(must(img.Manifest()).Layers[0].Digest)))
	archive := writeFile(t, dir, "node.tar", tarred(t, dir))
	engine := writeFile(t, dir, "engine", fmt.Appendf(nil, "#!/bin/sh\n[ $1 = save ] && exec cat %q\necho %s", archive, must(img.Digest())))
	s := newNode(t, Options{Engine: engine}).store
	_, err := s.Programs(t.Context(), ref) // by tag, the registry's image could be another
	wantError(t, err, "incomplete")
	wantPrograms(t, s, ref+"@"+must(img.Digest()).String())
}

func TestProgramsFromABrokenDownloadAreNotKept(t *testing.T) {
	o, img := newOrigin(t), unpackedNode()
	ref, layer := o.push("node:1", img), must(img.Layers())[0]
	body := must(io.ReadAll(must(layer.Compressed())))
	changed := bytes.Clone(body)
	changed[4]++ // gzip's time stamp, which only the digest covers
	s := newNode(t, Options{}).store
	for _, fault := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(changed) },
		func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body[:len(body)-4]) },
	} {
		o.fault(must(layer.Digest()).Hex, fault)
		_, err := s.Programs(t.Context(), ref)
		wantError(t, err, "downloading")
		if left := must(filepath.Glob(s.cache.Path("*/*/etcd"))); left != nil {
			t.Errorf("left %q", left)
		}
	}
	o.fault(must(layer.Digest()).Hex, nil)
	wantPrograms(t, s, ref)
}

func TestTwoRunsExtractOnce(t *testing.T) {
	o, cache, img := newOrigin(t), t.TempDir(), unpackedNode()
	ref, layer := o.push("node:1", img), must(img.Manifest()).Layers[0].Digest.Hex
	o.fault(layer, func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(300 * time.Millisecond) // a download that is still running when the other run asks
		o.registry.ServeHTTP(w, r)
	})
	var g errgroup.Group
	for range 2 {
		s := newNode(t, Options{CacheDir: cache}).store
		g.Go(func() error { _, err := s.Programs(t.Context(), ref); return err })
	}
	check(t, g.Wait())
	if got := o.count(layer); got != 1 {
		t.Errorf("got %d downloads", got)
	}
}

func FuzzSearch(f *testing.F) {
	f.Add([]byte(tarOf(contentStore+"1", tarOf("../"+bin+"etcd-3.5.0", program("etcd"), bin+"etcd", "-> ../x"), bin+"kube-apiserver", program(""))))
	f.Fuzz(func(t *testing.T, layer []byte) {
		x := newExtractor(t.TempDir())
		x.written = maxExtracted - 1<<20 // a sparse file is far larger than its tar
		if x.search(bytes.NewReader(layer), 0) != nil || x.finish() != nil {
			return
		}
		if !holdsPrograms(x.dir) || len(must(os.ReadDir(x.dir))) != 2 || len(must(os.ReadDir(filepath.Dir(x.dir)))) != 1 {
			t.Error("the folder does not hold just the two programs, or a file is outside it")
		}
	})
}
