package kind

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/engine/enginetest"
	"github.com/seatrial/seatrial/internal/versions"
)

// fakeDocker returns a driver whose engine is a script.
func fakeDocker(t *testing.T, script string) driver {
	t.Helper()
	enginetest.Install(t, map[string]string{engine.Docker: script})
	return newDriver(cluster.Options{}, engine.Engine{Program: engine.Docker})
}

// written returns a file that such a script has written to $TMPDIR.
func written(name string) string {
	text, _ := os.ReadFile(filepath.Join(os.TempDir(), name))
	return string(text)
}

func TestWhatAHostSupports(t *testing.T) {
	for host, want := range map[engine.Host]string{
		{}:                               "1.15",
		{CgroupV2: true}:                 "1.19",
		{CgroupV2: true, Rootless: true}: "1.22",
		{Rootless: true}:                 "",
	} {
		oldest := ""
		for _, release := range versions.All() {
			switch err := Supports(engine.Engine{Host: host}, release); {
			case err == nil && oldest == "":
				oldest = release.String()
			case err != nil && (oldest != "" || !errors.Is(err, cluster.ErrUnsupported) || !strings.Contains(err.Error(), "--provider api")):
				t.Errorf("%+v, %s: %v", host, release, err)
			}
		}
		if oldest != want {
			t.Errorf("%+v runs from %q, want %q", host, oldest, want)
		}
	}
	d := driver{Options: cluster.Options{NewerKubelet: true}, engine: engine.Engine{Host: engine.Host{CgroupV2: true}}}
	if err := d.Supports(versions.Kubernetes{Minor: 18, NeedsCgroupV1: true}); err != nil {
		t.Errorf("1.18 with a newer kubelet gives %v", err)
	}
}

func TestNothingIsPulledOffline(t *testing.T) {
	d := fakeDocker(t, `[ "$1" = pull ]`)
	d.NodeImage, d.Offline = "example.com/node:{minor}", true
	if err := d.Pull(t.Context(), versions.Kubernetes{Minor: 34}); err == nil || !strings.Contains(err.Error(), "node:1.34, and the run is offline") {
		t.Errorf("an absent image gives %v", err)
	}
}

func TestOnlyTheClustersOwnContainersAreDeleted(t *testing.T) {
	d := fakeDocker(t, `case $* in
ps*"--filter label=io.x-k8s.kind.cluster=ours "*) echo ours-control-plane ;;
ps*) echo ours-control-plane theirs ;;
*) echo "$@" >>"$TMPDIR/calls" ;;
esac`)
	if err := d.deleteNodes("ours"); err != nil || written("calls") != "rm --force --volumes ours-control-plane\n" {
		t.Errorf("the engine was told %q: %v", written("calls"), err)
	}
}

func TestDeletionGivesUpOnAnEngineThatHangs(t *testing.T) {
	d := fakeDocker(t, "exec sleep 30")
	d.deleteTimeout = 120 * time.Millisecond
	if err := d.deleteNodes("ours"); err == nil || !strings.Contains(err.Error(), "docker ps: no answer within 120ms") {
		t.Errorf("the error is %v", err)
	}
}

func TestForgettingAnImageThatTheNodesCameWithEndsReuse(t *testing.T) {
	d := fakeDocker(t, `echo "$3 $9" >>"$TMPDIR/removed"`)
	i := &instance{cluster: &cluster.Cluster{}, nodes: []node{{d.engine, "a"}, {d.engine, "b"}}}
	i.images = map[string][]string{"a": {"docker.io/library/own:latest"}}
	if err := i.ForgetImage(t.Context(), "a.test/pulled:1"); err != nil || i.cluster.Dirty() || !i.HasImage("own") {
		t.Fatalf("a pulled image must leave the cluster as it was: %v", err)
	}
	if err := i.ForgetImage(t.Context(), "own"); err != nil || !i.cluster.Dirty() || i.HasImage("own") {
		t.Errorf("the nodes' own image must be gone, and the cluster dirty: %v", err)
	}
	want := "a a.test/pulled:1\nb a.test/pulled:1\na docker.io/library/own:latest\nb docker.io/library/own:latest\n"
	if written("removed") != want {
		t.Errorf("removed were:\n%s", written("removed"))
	}
}

// needs skips a test that runs a node's scripts on a machine that is not like a node.
func needs(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil || runtime.GOOS != "linux" {
		t.Skipf("the script runs in a node, which is Linux and has %s", program)
	}
}
