package images

import (
	"errors"
	"strings"
	"testing"
)

func TestSameName(t *testing.T) {
	for _, tc := range []struct {
		name, ref string
		want      bool
	}{
		{"app", "docker.io/library/app:1", true},
		{"team/app:dev", "index.docker.io/team/app:1", true},
		{"registry-1.docker.io/team/app", "team/app", true},
		{"docker.io/app", "app@sha256:" + strings.Repeat("a", 64), true},
		{"localhost:5000/app", "localhost:5000/app:1", true},
		{"example.test/a", "example.test/a:1", true},
		{"localhost/app", "docker.io/localhost/app", false},
		{"app", "example.test/app", false},
		{"team/app", "team/app-init", false},
		{"", "", false},
	} {
		if got := SameName(tc.name, tc.ref); got != tc.want {
			t.Errorf("SameName(%q, %q) = %v", tc.name, tc.ref, got)
		}
	}
}

func TestInvalidReferencesAreMissing(t *testing.T) {
	n := newNode(t, Options{Offline: true})
	for _, ref := range []string{"", "app:", ":1", "team/App:1", "a//b", "/app:1", "app:1 ", "app:<nil>", "app:1+build", "https://example.test/app", "app@sha256:abc"} {
		err := n.resolveError(ref)
		wantError(t, err, "not a valid image reference")
		if !errors.Is(err, ErrMissing) {
			t.Errorf("%q: not ErrMissing", ref)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"app", "example.test:5000/team/app:1", "app:1@sha256:" + strings.Repeat("a", 64)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse(text); err == nil && (strings.HasPrefix(text, "-") || !SameName(text, text)) {
			t.Errorf("parse accepts %q", text)
		}
	})
}
