package install

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/seatrial/seatrial/internal/spec"
)

// tripwire makes a named pipe that fails the test if anything opens it for reading.
func tripwire(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "config")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	var over atomic.Bool
	done := make(chan struct{})
	go func() {
		defer close(done)
		for !over.Load() {
			pipe, err := os.OpenFile(path, os.O_WRONLY, 0) // which waits for a reader
			if err != nil || !over.Load() {
				t.Errorf("the user's file was opened (%v)", err)
			}
			if pipe.Close() != nil {
				return
			}
		}
	}()
	t.Cleanup(func() {
		over.Store(true)
		pipe, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer pipe.Close()
		<-done
	})
	return path
}

func TestTheUsersConfigurationIsLeftAlone(t *testing.T) {
	home, file := t.TempDir(), tripwire(t)
	for _, name := range strings.Fields("HOME XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME HELM_CACHE_HOME HELM_CONFIG_HOME KUBECACHEDIR") {
		t.Setenv(name, home)
	}
	for _, name := range strings.Fields("KUBECONFIG KUBERC HELM_REPOSITORY_CONFIG HELM_REGISTRY_CONFIG") {
		t.Setenv(name, file)
	}
	var elsewhere atomic.Int32
	t.Setenv("HELM_KUBEAPISERVER", refusingServer(t, &elsewhere).Config.Host)
	dir := tree(t, map[string]string{
		"top/Chart.yaml":       "{apiVersion: v2, name: top, version: 1.0.0, dependencies: [{name: mine, version: 1.0.0, repository: 'file://../sub'}]}",
		"top/templates/a.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: a}}",
		"sub/Chart.yaml":       chartYAML, "a.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: a}}",
	})
	chart := &spec.Source{Path: filepath.Join(dir, "top")}
	for _, release := range []spec.Release{
		{Chart: chart, Installer: spec.Helm3}, {Chart: chart, Installer: spec.Helm4}, {Manifests: []spec.Source{{Path: dir}}},
	} {
		var writes atomic.Int32
		p, target := open(t, release), refusingServer(t, &writes)
		target.Release = "mine"
		if got := p.Install(t.Context(), target, p.Render(t.Context(), target)); writes.Load() != 1 {
			t.Errorf("the cell's cluster got %d writes, with the errors %q", writes.Load(), got.Errors)
		}
	}
	if left, err := os.ReadDir(home); err != nil || len(left) > 0 || elsewhere.Load() > 0 {
		t.Errorf("the home has %v (%v), and another cluster got %d writes", left, err, elsewhere.Load())
	}
}
