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
		"other content":            {map[string]string{"bases/a": "1", "v1/a": "2"}, false},
		"another name":             {map[string]string{"bases/a": "1", "v1/b": "1"}, false},
	} {
		if same := digest(tc.files) == want; same != tc.same {
			t.Errorf("%s: same digest is %v", change, same)
		}
	}
}
