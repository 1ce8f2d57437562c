package install

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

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

// The lock files were written by `helm dependency update`.
const (
	lockOfExact = "{dependencies: [{name: part, repository: 'file://../part', version: 1.0.0}], " +
		"digest: 'sha256:d29631a7baefcabc34cd08cd3998b84dd49092f2ffd774c2bd4e0377e12b708b'}"
	lockOfRange = "{dependencies: [{name: part, repository: 'file://../part', version: 1.0.0}], " +
		"digest: 'sha256:9307e4d53351de9381f912dfbd8d9b036175c383994104101eae29202e00cfac'}"
)

// Where SEATRIAL_TEST_HELM and SEATRIAL_TEST_HELM4 name the programs, those have to build and render the same charts.
func TestDependenciesAreBuiltAsByHelm(t *testing.T) {
	chartOf := func(name, version, dependencies string) string {
		return fmt.Sprintf("{apiVersion: v2, name: %s, version: %s, dependencies: [%s]}", name, version, dependencies)
	}
	asks := func(version string) string {
		return chartOf("top", "1.0.0", "{name: part, version: '"+version+"', repository: 'file://../part'}")
	}
	named := func(name string) string { return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}" }
	for name, c := range map[string]struct {
		files       map[string]string
		want, wrong string
	}{
		"no lock":            {want: "fresh"},
		"a lock":             {files: map[string]string{"top/Chart.lock": lockOfExact}, want: "fresh"},
		"a lock for a range": {files: map[string]string{"top/Chart.lock": lockOfRange, "top/Chart.yaml": asks("1.x")}, want: "fresh"},
		"a stale lock":       {files: map[string]string{"top/Chart.lock": lockOfExact, "top/Chart.yaml": asks("1.x")}, wrong: "out of sync"},
		"a version that has moved on": {wrong: "the lock file asks for 1.0.0", files: map[string]string{
			"top/Chart.lock": lockOfRange, "top/Chart.yaml": asks("1.x"), "part/Chart.yaml": chartOf("part", "1.1.0", ""),
		}},
		"a dependency's dependency": {wrong: `no template "base.name"`, files: map[string]string{
			"part/Chart.yaml":       chartOf("part", "1.0.0", "{name: base, version: 1.0.0, repository: 'file://../base'}"),
			"part/templates/a.yaml": named(`{{ include "base.name" . }} `),
			"base/Chart.yaml":       chartOf("base", "1.0.0", ""), "base/templates/_a.tpl": `{{ define "base.name" }}a{{ end }}`,
		}},
		"no version":   {files: map[string]string{"top/Chart.yaml": asks("")}, wrong: "needs a version"},
		"another name": {files: map[string]string{"part/Chart.yaml": chartOf("other", "1.0.0", "")}, wrong: "is named other"},
		"no folder":    {files: map[string]string{"top/Chart.yaml": strings.Replace(asks("1.0.0"), "../part", "../gone", 1)}, wrong: "is not a chart"},
		"another version in charts/": {wrong: "has version 0.9.0", files: map[string]string{
			"top/Chart.yaml": chartOf("top", "1.0.0", "{name: part, version: 1.0.0}"), "top/charts/part/Chart.yaml": chartOf("part", "0.9.0", ""),
		}},
		"an earlier build in charts/": {want: "fresh", files: map[string]string{"stale/templates/a.yaml": named("stale")}},
	} {
		files := map[string]string{"top/Chart.yaml": asks("1.0.0"), "part/Chart.yaml": chartOf("part", "1.0.0", ""), "part/templates/a.yaml": named("fresh")}
		files["stale/Chart.yaml"] = files["part/Chart.yaml"]
		maps.Copy(files, c.files)
		for installer, variable := range map[string]string{spec.Helm3: "SEATRIAL_TEST_HELM", spec.Helm4: "SEATRIAL_TEST_HELM4"} {
			t.Run(name+"/"+installer, func(t *testing.T) {
				dir := tree(t, files)
				top := filepath.Join(dir, "top")
				if files["stale/templates/a.yaml"] != "" {
					stale, _ := loader.Load(filepath.Join(dir, "stale"))
					if _, err := chartutil.Save(stale, filepath.Join(top, "charts")); err != nil {
						t.Fatal(err)
					}
				}
				documents, err := open(t, spec.Release{Installer: installer, Chart: &spec.Source{Path: top}}).Documents(t.Context(), "v1.34.3")
				if c.wrong == "" && (err != nil || len(documents) != 1 || documents[0].Name != c.want) || !strings.Contains(fmt.Sprint(err), c.wrong) {
					t.Errorf("got %q and the error %v", summary(documents), err)
				}
				if os.Getenv(variable) == "" {
					return
				}
				run := runner(t)
				output, err := run(variable, nil, "dependency", "build", top)
				if err == nil {
					output, err = run(variable, nil, "template", "a", top)
				}
				if (err != nil) != (c.wrong != "") || !strings.Contains(string(output), c.want) {
					t.Errorf("the program disagrees: %v\n%s", err, output)
				}
			})
		}
	}
}

func TestARepositoryThatLacksADependencysVersion(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "apiVersion: v1\nentries:\n  part:\n  - {name: part, version: 1.0.0, urls: [part.tgz]}\n")
	}))
	defer server.Close()
	p, err := openOnline(t, spec.Release{Chart: &spec.Source{Path: tree(t, map[string]string{
		"Chart.yaml":             "{apiVersion: v2, name: top, version: 1.0.0, dependencies: [{name: part, version: 2.0.0, repository: '" + server.URL + "'}]}",
		"charts/part/Chart.yaml": "{apiVersion: v2, name: part, version: 1.0.0}",
	})}})
	if err != nil || !strings.Contains(fmt.Sprint(p.broken), `no version matches "2.0.0"`) {
		t.Errorf("the error is %v, and the package is %+v", err, p)
	}
}
