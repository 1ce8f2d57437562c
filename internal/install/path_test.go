package install

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestPath(t *testing.T) {
	dir := tree(t, map[string]string{
		"top/Chart.yaml": "{apiVersion: v2, name: top, version: 1.0.0, dependencies: [" +
			"{name: held, version: 1.0.0, alias: other}, {name: beside, version: 1.0.0, repository: 'file://../lib'}]}",
		"top/templates/a.yaml":               configMap,
		"top/charts/folder/Chart.yaml":       "{apiVersion: v2, name: held, version: 1.0.0}",
		"top/charts/folder/templates/b.yaml": configMap,
		"lib/Chart.yaml":                     "{apiVersion: v2, name: beside, version: 1.0.0}",
		"lib/templates/c.yaml":               configMap,
		"work/my deploy/d.yaml":              configMap,
		"work/kustomization.yaml":            "resources: [my deploy/d.yaml]",
		"e.yaml":                             configMap,
	})
	t.Chdir(filepath.Join(dir, "work"))
	at := func(path string) *spec.Source { return &spec.Source{Path: filepath.Join(dir, path)} }
	lib, err := loader.Load(at("lib").Path)
	if err == nil {
		_, err = chartutil.Save(lib, dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	mirrored := open(t, spec.Release{Chart: at("lib")})
	mirrored.Sources[0].Mirror = dir
	for name, c := range map[string]struct {
		p    *Package
		want []string
	}{
		"chart":         {open(t, spec.Release{Chart: at("top")}), []string{"../lib/templates/c.yaml", "../top/charts/folder/templates/b.yaml", "../top/templates/a.yaml"}},
		"manifests":     {open(t, spec.Release{Manifests: []spec.Source{*at("work/my deploy"), *at("e.yaml")}}), []string{"my deploy/d.yaml", "../e.yaml"}},
		"kustomization": {open(t, spec.Release{Kustomize: at("work")}), []string{""}},
		"archive":       {open(t, spec.Release{Chart: at("beside-1.0.0.tgz")}), []string{""}},
		"mirror":        {mirrored, []string{""}},
	} {
		documents, err := c.p.Documents(t.Context(), "v1.34.3")
		var got []string
		for _, d := range documents {
			got = append(got, c.p.Path(d.File))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got), with the error %v:\n%s", name, err, diff)
		}
	}
}
