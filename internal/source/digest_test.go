package source

import (
	"path/filepath"
	"testing"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestPathsPassThrough(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), map[string]string{"my file.yaml": "abc"})
	f, path := open(t, Options{Offline: true}), filepath.Join(dir, "my file.yaml")
	want := Local{Path: path, Name: path, Digest: "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}
	if got := wantFile(t, f, spec.Source{Path: path}, "abc"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	wantFailure(t, f, spec.Source{Path: filepath.Join(dir, "absent")}, "no such file")
	wantFailure(t, f, spec.Source{}, "empty")
}

func TestTreeDigest(t *testing.T) {
	digest := func(files map[string]string) string {
		return must(digestOf(t.Context(), writeFiles(t, t.TempDir(), files), ""))
	}
	want := digest(map[string]string{"bases/a": "1", "v1/a": "1"})
	for change, tc := range map[string]struct {
		files map[string]string
		same  bool
	}{
		"a linked folder":          {map[string]string{"bases/a": "1", "v1": "-> bases"}, true},
		"a linked file":            {map[string]string{"bases/a": "1", "v1/a": "-> ../bases/a"}, true},
		"a loop and a broken link": {map[string]string{"bases/a": "1", "v1/a": "1", "v1/up": "-> ..", "broken": "-> absent"}, true},
		"git's own files":          {map[string]string{"bases/a": "1", "v1/a": "1", ".git/HEAD": "x"}, true},
		"a run's report":           {map[string]string{"bases/a": "1", "v1/a": "1", "s1/report.json": "", "s1/compatibility.md": ""}, true},
		"a run that is going":      {map[string]string{"bases/a": "1", "v1/a": "1", "v1/s2/cells/x/evidence.json": ""}, true},
		"a report at the top":      {map[string]string{"bases/a": "1", "v1/a": "1", "report.json": "", "compatibility.md": ""}, true},
		"another report.json":      {map[string]string{"bases/a": "1", "v1/a": "1", "files/report.json": ""}, false},
		"other content":            {map[string]string{"bases/a": "1", "v1/a": "2"}, false},
		"another name":             {map[string]string{"bases/a": "1", "v1/b": "1"}, false},
	} {
		if same := digest(tc.files) == want; same != tc.same {
			t.Errorf("%s: same digest is %v", change, same)
		}
	}
}

func TestTheFilesOfEarlierRunsAreKnown(t *testing.T) {
	chart := Local{Path: writeFiles(t, t.TempDir(), map[string]string{"s1/cells/x/evidence.json": "", "files/a": ""})}
	if !chart.InReport("s1/cells/x/evidence.json") || chart.InReport("files/a") {
		t.Error("the files of a run and those of the chart are not told apart")
	}
}
