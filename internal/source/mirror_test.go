package source

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/spec"
)

const exampleIndex = `version: 1
sources:
  - {remote: "https://raw.example.test/app/v1.0.0/all.yaml", path: tag}
  - {remote: "https://raw.example.test/app/a68c95860549a85061ae53db73d32de4df3c3446/all.yaml", path: commit}
  - {remote: {repo: "https://charts.example.test/", chart: app, version: 1.9.0}, path: chart-1.9}
  - {remote: {repo: "https://charts.example.test", chart: app, version: v1.10.0}, path: chart-1.10}
  - {remote: {repo: "https://charts.example.test", chart: app, version: 2.0.0-rc.1}, path: chart-rc}
  - {remote: "oci://registry.example.test:5000/charts/app:1.0.0_b1", path: oci-1}
  - {remote: {url: "oci://registry.example.test:5000/charts/app", version: 2.0.0}, path: oci-2}
  - {remote: {git: "https://git.example.test/app", ref: v3.0.0, dir: charts/app}, path: git-chart}
  - {remote: {git: "https://git.example.test/app", ref: v3.0.0, dir: config}, path: config}
  - {remote: {git: "https://git.example.test/app", ref: a68c95860549a85061ae53db73d32de4df3c3446}, path: whole}
  - {remote: "https://raw.example.test/lost.yaml", path: lost}
`

func exampleMirror(t *testing.T) (*Fetcher, string) {
	files := map[string]string{"index.yaml": exampleIndex}
	for _, name := range strings.Fields("tag commit chart-1.9 chart-1.10 chart-rc oci-1 oci-2 git-chart config/default whole/charts/app") {
		files[name] = name
	}
	dir := writeFiles(t, t.TempDir(), files)
	return open(t, Options{Mirror: dir, Offline: true}), dir
}

func TestMirrorMatches(t *testing.T) {
	const repo, git, oci = "https://charts.example.test", "https://git.example.test/app", "oci://registry.example.test:5000/charts"
	f, dir := exampleMirror(t)
	for _, tc := range []struct {
		source spec.Source
		want   string // empty if the mirror lacks it
	}{
		{spec.Source{URL: "https://user:canary@RAW.example.test/app/v1.0.0/all.yaml"}, "tag"},
		{spec.Source{URL: "https://raw.example.test/app/a68c958/all.yaml"}, "commit"},
		{spec.Source{URL: "https://raw.example.test/app/a68c959/all.yaml"}, ""},
		{spec.Source{URL: "https://raw.example.test/app/a68/all.yaml"}, ""},
		{spec.Source{Repo: repo, Chart: "app", Version: "v1.9.0"}, "chart-1.9"},
		{spec.Source{Repo: repo + "/", Chart: "app", Version: "1.10.0"}, "chart-1.10"},
		{spec.Source{Repo: repo, Chart: "app", Version: "<1.10"}, "chart-1.9"},
		{spec.Source{Repo: repo, Chart: "app"}, "chart-1.10"},
		{spec.Source{Repo: repo, Chart: "app", Version: "2.0.0-rc.1"}, "chart-rc"},
		{spec.Source{Repo: repo, Chart: "app", Version: "1.9.1"}, ""},
		{spec.Source{Repo: repo, Chart: "other"}, ""},
		{spec.Source{URL: oci + "/app", Version: "1.0.0+b1"}, "oci-1"},
		{spec.Source{URL: oci + "/app:v2.0.0"}, "oci-2"},
		{spec.Source{Repo: oci, Chart: "app"}, "oci-2"},
		{spec.Source{Git: git + ".git/", Ref: "v3.0.0", Dir: "./charts/app/"}, "git-chart"},
		{spec.Source{Git: git, Ref: "v3.0.0", Dir: "config/default"}, "config/default"},
		{spec.Source{Git: git, Ref: "v3.0.0", Dir: "config/absent"}, ""},
		{spec.Source{Git: git, Ref: "v3.0.0", Dir: "configdefault"}, ""},
		{spec.Source{Git: git, Ref: "v3.0.1", Dir: "charts/app"}, ""},
		{spec.Source{Git: git, Ref: "a68c958", Dir: "charts/app"}, "whole/charts/app"},
		{spec.Source{URL: oci + "/app", Version: "3.0.0", BuiltFrom: &spec.Source{Git: git, Ref: "v3.0.0", Dir: "charts/app"}}, "git-chart"},
		{spec.Source{URL: oci + "/app", Version: "2.0.0", BuiltFrom: &spec.Source{Git: git, Ref: "v3.0.0", Dir: "charts/app"}}, "oci-2"},
	} {
		if tc.want == "" {
			wantFailure(t, f, tc.source, "in no --mirror")
		} else if got := wantFile(t, f, tc.source, tc.want); got.Mirror != filepath.Join(dir, tc.want) {
			t.Errorf("%s: got %+v", tc.source, got)
		}
	}
	wantFailure(t, f, spec.Source{URL: "https://raw.example.test/lost.yaml"}, "index.yaml:13")
}

func TestNameIsWhatWasReallyUsed(t *testing.T) {
	f, _ := exampleMirror(t)
	builtFrom := spec.Source{Git: "https://git.example.test/app", Ref: "v3.0.0", Dir: "charts/app"}
	for version, want := range map[string]string{"1.x": "https://charts.example.test app v1.10.0", "3.0.0": builtFrom.String()} {
		s := spec.Source{Repo: "https://charts.example.test", Chart: "app", Version: version, BuiltFrom: &builtFrom}
		if got := must(f.Fetch(t.Context(), s)).Name; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBadMirrorIndexIsNamed(t *testing.T) {
	for index, want := range map[string]string{
		"":                                "version: 1",
		"version: 2":                      "version: 1",
		"version: 1\nsource: []":          "line 2: field source not found",
		"version: 1\nsources: [":          "line 2",
		"version: 1\nsources:\n- path: a": "source 1 has no remote",
		"version: 1\nsources:\n- remote: https://a.test/a":               "line 3: this source has no path",
		"version: 1\nsources:\n- {remote: a.yaml, path: a}":              "line 3: a remote is",
		"version: 1\nsources:\n- {remote: {repo: a}, path: a}":           "line 3: a remote is",
		"version: 1\nsources:\n- {remote: {git: a, chart: b}, path: a}":  "line 3: a remote is",
		"version: 1\nsources:\n- {remote: {git: a, branch: b}, path: a}": `line 3: a remote has no key "branch"`,
		strings.Repeat("# padding\n", maxMirrorIndex/9):                  "larger than the limit",
	} {
		dir := writeFiles(t, t.TempDir(), map[string]string{"index.yaml": index})
		_, err := Open(Options{Mirror: dir, CacheDir: t.TempDir()})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), filepath.Join(dir, "index.yaml")) {
			t.Errorf("%.60q: got %v, want the file and %q", index, err, want)
		}
	}
	if _, err := Open(Options{Mirror: t.TempDir(), CacheDir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), "index.yaml: no such file") {
		t.Errorf("got %v", err)
	}
}

func FuzzMirrorIndex(f *testing.F) {
	f.Add(exampleIndex)
	f.Add("\ufeff" + strings.ReplaceAll(exampleIndex, "\n", "\r\n"))
	f.Fuzz(func(t *testing.T, text string) {
		index, err := decodeMirrorIndex(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, e := range index.Sources {
			s := canonical(e.Remote.source)
			if _, ok := (mirror{{remote: s}}).find(s); !ok {
				t.Errorf("%s does not match its own entry", s)
			}
		}
	})
}
