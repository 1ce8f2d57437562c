package install

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestDependencies(t *testing.T) {
	const one, two = "name: sub, version: 1.x, repository: 'file://../one'", "name: sub, version: 2.x, repository: 'file://../two'"
	for name, c := range map[string]struct {
		more, want string
		packed     bool
	}{
		"one chart under two aliases": {more: "dependencies: [{alias: a, " + one + "}, {alias: b, " + one + "}]", want: "a-1.0.0 b-1.0.0"},
		"two versions of a chart":     {more: "dependencies: [{alias: a, " + one + "}, {alias: b, " + two + "}]", want: "a-1.0.0 b-2.0.0"},
		"another version":             {more: "dependencies: [{name: sub, version: 2.x, repository: 'file://../one'}]", want: "the dependency sub has version 1.0.0, but Chart.yaml asks for 2.x"},
		"a repository of Helm's":      {more: "dependencies: [{name: sub, version: 1.x, repository: '@stable'}]", want: "found in Chart.yaml, but missing in charts/ directory: sub"},
		"an archive that lacks one":   {more: "dependencies: [{" + one + "}]", packed: true, want: "found in Chart.yaml, but missing in charts/ directory: sub"},
		"a library":                   {more: "type: library", want: "library charts are not installable: see the type in Chart.yaml"},
	} {
		const template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Chart.Name }}-{{ .Chart.Version }} }}"
		dir := tree(t, map[string]string{
			"top/Chart.yaml": "{apiVersion: v2, name: top, version: 1.0.0, " + c.more + "}",
			"one/Chart.yaml": "{apiVersion: v2, name: sub, version: 1.0.0}", "one/templates/a.yaml": template,
			// Helm does not miss what a subchart lacks.
			"two/Chart.yaml": "{apiVersion: v2, name: sub, version: 2.0.0, dependencies: [{name: absent, version: 1.x}]}", "two/templates/a.yaml": template,
		})
		path := filepath.Join(dir, "top")
		if c.packed {
			top, err := loader.Load(path)
			if err == nil {
				path, err = chartutil.Save(top, dir)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		documents, err := open(t, spec.Release{Chart: &spec.Source{Path: path}}).Documents(t.Context(), "v1.34.3")
		var got []string
		for _, d := range documents {
			got = append(got, d.Name)
		}
		if err != nil {
			got = append(got, fmt.Sprint(err))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s gives %q, want %q", name, got, c.want)
		}
	}
}

func TestEachAliasTakesItsOwnLockedVersion(t *testing.T) {
	parent := &chart.Chart{Lock: &chart.Lock{Dependencies: []*chart.Dependency{{Name: "sub", Version: "1.2.0"}, {Name: "sub", Version: "2.3.0"}}}}
	for constraint, want := range map[string]string{"1.x": "1.2.0", "2.x": "2.3.0", "3.x": "3.x"} {
		if from, _ := dependencySource(parent, &chart.Dependency{Name: "sub", Version: constraint, Repository: "https://charts.test"}, ""); from.Version != want {
			t.Errorf("%s takes %s, want %s", constraint, from.Version, want)
		}
	}
}
