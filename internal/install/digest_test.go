package install

import (
	"path/filepath"
	"testing"

	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestAKustomizationsDigestCoversItsBases(t *testing.T) {
	digest := func(name string) string {
		dir := tree(t, map[string]string{
			"overlay/kustomization.yaml": "resources: [../base]",
			"base/kustomization.yaml":    "resources: [a.yaml]",
			"base/a.yaml":                "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}",
		})
		fetcher, err := source.Open(source.Options{CacheDir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		p, err := OpenWithInstaller(t.Context(), fetcher, spec.Release{Kustomize: &spec.Source{Path: filepath.Join(dir, "overlay")}})
		if err != nil {
			t.Fatal(err)
		}
		return p.Sources[0].Digest
	}
	first, again, other := digest("a"), digest("a"), digest("b")
	if first != again || first == other {
		t.Errorf("one base gives %s and %s, and another %s", first, again, other)
	}
}
