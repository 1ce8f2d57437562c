package images

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

func TestLayersFollowManifestJSONWhereDockerShuffledThem(t *testing.T) {
	img, dir := newImage(), t.TempDir()
	p := must(layout.Write(dir, empty.Index))
	check(t, p.WriteImage(img))
	m := must(img.Manifest()).DeepCopy()
	entry := savedImage{Config: "blobs/sha256/" + m.Config.Digest.Hex, RepoTags: []string{"app:1"}}
	for _, d := range m.Layers {
		entry.Layers = append(entry.Layers, "blobs/sha256/"+d.Digest.Hex)
	}
	writeFile(t, dir, "manifest.json", must(json.Marshal([]savedImage{entry})))
	for _, shuffled := range []bool{false, true} {
		if shuffled {
			slices.Reverse(m.Layers)
		}
		listed := must(parseManifest(must(json.Marshal(m))))
		writeFile(t, dir, "blobs/sha256/"+listed.digest.Hex, listed.body)
		writeFile(t, dir, "index.json", must(json.Marshal(v1.IndexManifest{Manifests: []v1.Descriptor{
			{Digest: listed.digest, Annotations: map[string]string{"io.containerd.image.name": "app:1"}},
		}})))
		got := newNode(t, Options{Dirs: []string{dir}, Offline: true}).wantImage("app:1", img)
		if got.blobs[1].Digest != must(img.Manifest()).Layers[0].Digest || (got.digest == listed.digest) == shuffled {
			t.Errorf("shuffled=%v: got %s", shuffled, got.body)
		}
	}
}

func TestOneNameSavedForSeveralPlatformsIsOneImage(t *testing.T) {
	img, dir := newImage(), t.TempDir()
	p := must(layout.Write(dir, empty.Index))
	for arch, img := range map[string]v1.Image{"mips": newImage(), runtime.GOARCH: img} {
		check(t, p.AppendImage(img, annotated("io.containerd.image.name", "app:1"), layout.WithPlatform(v1.Platform{OS: "linux", Architecture: arch})))
	}
	n := newNode(t, Options{Offline: true})
	n.Override(map[string]string{"app": dir}, nil)
	n.wantImage("app:2", img)
}

func TestArchiveSavedForAnotherPlatformSaysSo(t *testing.T) {
	img, dir := newImage(), t.TempDir()
	p := must(layout.Write(dir, empty.Index))
	check(t, p.AppendIndex(indexOf(map[string]v1.Image{runtime.GOARCH: img, "mips": newImage()}), annotated("io.containerd.image.name", "app:1")))
	check(t, p.RemoveBlob(must(img.Digest())))
	wantError(t, newNode(t, Options{Dirs: []string{dir}, Offline: true}).resolveError("app:1"), "saved for another platform")
}

func TestArchivesBeyondTheLimitAreRefused(t *testing.T) {
	saved := dockerSave(t, tagged{newImage(), []string{"app:dev"}})
	engine, _ := fakeEngine(t, "app:dev", slices.Concat(saved, make([]byte, 1<<20)), "")
	n := newNode(t, Options{Engine: engine, Offline: true})
	n.store.room = 1000
	for _, target := range []string{"app:dev", writeFile(t, t.TempDir(), "app.tgz", gzipped(t, saved))} {
		n.Override(map[string]string{"app": target}, nil)
		wantError(t, n.resolveError("app:1"), "larger than the limit")
	}
}

func FuzzArchive(f *testing.F) {
	f.Add([]byte(`{"manifests": null}`), []byte(`[{"Config": "config", "RepoTags": ["app:1"], "Layers": ["../config"]}]`), []byte(`{"rootfs": {"diff_ids": [null]}}`))
	f.Add([]byte(`{"manifests": [{"platform": {"os": "linux"}}]}`), []byte(`[{"Config": "config"}]`), []byte(`{"config": {}, "manifests": [{}]}`))
	f.Fuzz(func(t *testing.T, index, saved, config []byte) {
		dir := t.TempDir()
		for name, body := range map[string][]byte{"index.json": index, "manifest.json": saved, "config": config} {
			writeFile(t, dir, name, body)
		}
		s := must(Open(Options{CacheDir: dir, Offline: true}))
		defer s.Close()
		packed := tarred(t, dir)
		for _, body := range [][]byte{packed, append(bytes.Clone(config), packed...)} {
			imgs, _ := s.openArchive(t.Context(), writeFile(t, t.TempDir(), "app.tar", body))
			for _, img := range imgs {
				if r, err := img.resolve(t.Context()); err == nil && len(r.blobs()) == 0 {
					t.Error("an image resolved without a configuration")
				}
			}
		}
		if _, err := os.Stat(filepath.Join(dir, "images")); err == nil {
			t.Error("reading a plain archive wrote to the cache")
		}
	})
}
