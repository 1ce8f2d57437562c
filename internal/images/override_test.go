package images

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fakeEngine is a program whose `save` knows one image. It logs its arguments.
func fakeEngine(t *testing.T, ref string, archive []byte, complaint string) (engine string, calls func() string) {
	dir := t.TempDir()
	writeFile(t, dir, "image.tar", archive)
	log := writeFile(t, dir, "log", nil)
	engine = writeFile(t, dir, "engine", fmt.Appendf(nil, `#!/bin/sh
cd "$(dirname "$0")"
echo "$*" >> log
[ "$*" = "save %s" ] && exec cat image.tar
echo %q >&2
exit 1
`, ref, complaint))
	return engine, func() string { return string(must(os.ReadFile(log))) }
}

func TestOverrideServesAnyTagButTheExceptions(t *testing.T) {
	released, build := newImage(), newImage()
	archive := writeFile(t, t.TempDir(), "released.tar", dockerSave(t, tagged{released, []string{"team/app:1", "team/app:2"}}))
	target := writeFile(t, t.TempDir(), "build.tar", dockerSave(t, tagged{image: build}))
	n := newNode(t, Options{Dirs: []string{archive}, Offline: true})

	n.Override(map[string]string{"index.docker.io/team/app:ignored": target}, []string{"docker.io/team/app:1"})
	n.wantImage("team/app:2", build)
	n.wantImage("team/app:never-published", build)
	n.wantImage("team/app:1", released)
	if got := must(n.Resolve(t.Context(), "team/app")); got.Origin != "override" || got.From != target {
		t.Errorf("got %+v", got)
	}
	nodeOf(t, n.store).wantImage("team/app:2", released)

	n.Override(nil, nil)
	n.wantImage("team/app:2", released)
}

func TestOverrideIsSavedFromTheEngineOnce(t *testing.T) {
	build := newImage()
	engine, calls := fakeEngine(t, "mine:latest", dockerSave(t, tagged{build, []string{"mine:latest"}}), "")
	first := newNode(t, Options{Engine: engine, Offline: true})
	for _, n := range []node{first, nodeOf(t, first.store)} {
		n.Override(map[string]string{"example.test/app": "mine"}, nil)
		n.wantImage("example.test/app:1", build)
	}
	if got := calls(); got != "save mine:latest\n" {
		t.Errorf("the engine was called with %q", got)
	}
	if left := must(os.ReadDir(first.store.cache.Path("tmp"))); len(left) > 0 {
		t.Errorf("a killed run would leave %v", left)
	}
}

func TestOverrideIsRemoteOnlyIfTheEngineLacksIt(t *testing.T) {
	img, cache := newImage(), t.TempDir()
	overrides := map[string]string{"app": newOrigin(t).push("staging/app:3", img)}
	for _, complaint := range []string{"Error response from daemon: reference does not exist", "Error: x: image not known"} {
		engine, _ := fakeEngine(t, "other", nil, complaint)
		n := newNode(t, Options{Engine: engine, CacheDir: cache})
		n.Override(overrides, nil)
		check(t, n.Prefetch(t.Context(), "app:1"))
	}
	offline := newNode(t, Options{CacheDir: cache, Offline: true})
	offline.Override(overrides, nil)
	offline.wantImage("app:1", img)

	engine, _ := fakeEngine(t, "other", nil, "write: no space left on device")
	n := newNode(t, Options{Engine: engine})
	n.Override(overrides, nil)
	wantError(t, n.resolveError("app:1"), "no space left")
}

func TestOverrideChoosesAmongSeveralImagesByName(t *testing.T) {
	one, two := newImage(), newImage()
	target := writeFile(t, t.TempDir(), "all.tar", dockerSave(t, tagged{one, []string{"one:dev"}}, tagged{two, []string{"two:dev"}}))
	n := newNode(t, Options{Offline: true})
	n.Override(map[string]string{"one": target, "two": target, "three": target}, nil)
	n.wantImage("one:1", one)
	n.wantImage("two:1", two)
	wantError(t, n.resolveError("three:1"), "several images")
}

func TestBadOverridesAreInfrastructureErrors(t *testing.T) {
	dir := t.TempDir()
	good := writeFile(t, dir, "good.tar", dockerSave(t, tagged{image: newImage()}))
	for problem, tc := range map[string]struct{ target, ref, want string }{
		"absent file":  {filepath.Join(dir, "absent.tar"), "app:1", "no such file"},
		"broken file":  {writeFile(t, dir, "bad.tar", []byte("text")), "app:1", "not an image archive"},
		"absent image": {newOrigin(t).host + "/absent:1", "app:1", "not in the local engine"},
		"absent ID":    {"0123456789ab", "app:1", "no image with this ID"},
		"an option":    {"--output=file", "app:1", "not a valid image reference"},
		"pinned":       {good, "app:1@sha256:" + strings.Repeat("0", 64), "pinned by digest"},
	} {
		t.Run(problem, func(t *testing.T) {
			engine, calls := fakeEngine(t, "other", nil, "No such image")
			n := newNode(t, Options{Engine: engine})
			n.Override(map[string]string{"app": tc.target}, nil)
			err := n.resolveError(tc.ref)
			wantError(t, err, tc.want)
			if errors.Is(err, ErrMissing) || strings.Contains(calls(), "--output") {
				t.Errorf("got %v after the calls %q", err, calls())
			}
			if _, err := n.pull(tc.ref); err == nil || len(n.Troubles()) != 1 {
				t.Errorf("the pull gave %v, and not one trouble", err)
			}
		})
	}
}
