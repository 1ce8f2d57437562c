package run

import (
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

type silent struct{}

func (silent) Step(int, spec.Cell, string) {}
func (silent) Done(int, report.Cell)       {}

func TestPrepareFetchesWhatAnOfflineRunNeeds(t *testing.T) {
	upstream := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer upstream.Close()
	host := strings.TrimPrefix(upstream.URL, "http://")
	image, err := random.Image(256, 1)
	if err != nil {
		t.Fatal(err)
	}
	tag, err := name.NewTag(host + "/app:1")
	if err != nil {
		t.Fatal(err)
	}
	if err := remote.Write(tag, image); err != nil {
		t.Fatal(err)
	}

	dir := t.TempDir()
	manifest, pulls := filepath.Join(dir, "pod.yaml"), filepath.Join(dir, "pulls")
	pod := "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: '" + tag.String() + "'}, {name: b, image: '" + host + "/absent:1'}]}}"
	engine := `#!/bin/sh
case $1 in info) echo '{"ServerVersion": "28", "CgroupVersion": "2"}' ;; pull) echo $2 >>` + pulls + ` ;; *) test -f ` + pulls + ` ;; esac`
	if err := errors.Join(os.WriteFile(manifest, []byte(pod), 0o644), os.WriteFile(filepath.Join(dir, "docker"), []byte(engine), 0o755)); err != nil {
		t.Fatal(err)
	}
	for variable, value := range map[string]string{"PATH": dir, "SEATRIAL_CACHE": dir, "DOCKER_CONFIG": dir, "KIND_EXPERIMENTAL_PROVIDER": ""} {
		t.Setenv(variable, value)
	}
	cells, err := spec.Plan(spec.Selection{Sources: []string{manifest}, Kubernetes: "1.18,1.34", Scenarios: []string{"install"}})
	if err != nil {
		t.Fatal(err)
	}
	// Neither an image that does not exist nor a version that needs cgroup v1 is an error here.
	missing, err := Prepare(t.Context(), cells, Options{Observer: silent{}})
	if err != nil || len(missing) != 1 || !strings.HasPrefix(missing[0], "image "+host+"/absent:1: ") {
		t.Fatalf("got %q, %v", missing, err)
	}
	upstream.Close()

	if pulled, err := os.ReadFile(pulls); err != nil || strings.TrimSpace(string(pulled)) != cells[1].Kubernetes.Image {
		t.Errorf("the engine pulled %q (%v)", pulled, err)
	}
	store, err := images.Open(images.Options{CacheDir: dir, Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	if found, err := store.Mirror().Resolve(t.Context(), tag.String()); err != nil || found.Origin != "cache" {
		t.Errorf("offline, the image is %+v (%v)", found, err)
	}
}
