package kind

import (
	"context"
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// stoppedNodes is an engine that has the node image, and whose containers do not run.
const stoppedNodes = `case $1 in
image) echo sha256:1 ;;
exec) exit 1 ;;
rm) echo "$4" >"$TMPDIR/removed" ;;
esac`

func withStoppedNodes(t *testing.T) driver {
	tools := os.Getenv("PATH") // for the watcher
	d := fakeDocker(t, stoppedNodes)
	t.Setenv("PATH", os.Getenv("PATH")+":"+tools)
	return d
}

func requestFor(shape spec.Shape) cluster.Request {
	return cluster.Request{Release: versions.Kubernetes{Minor: 34, Image: "node"}, Shape: shape, Started: func() {}}
}

func park(t *testing.T, d driver, idle time.Duration) folder.Folder {
	t.Helper()
	i, noImage := d.newInstance(t.Context(), new(cluster.Cluster), requestFor(spec.Shape{}))
	f, err := folder.ForContainers(t.Context())
	if err := errors.Join(noImage, err); err != nil {
		t.Fatal(err)
	}
	i.own(t.Context(), f)
	i.nodes = []node{{d.engine, "the-node"}}
	if err := i.Park(t.Context(), idle); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAParkedClusterGoesOnceToARunThatWouldBootItsLike(t *testing.T) {
	d := withStoppedNodes(t)
	park(t, d, time.Hour)
	if removed, err := folder.RemoveOrphans(folder.Filter{Containers: true}, d.deleteCluster); len(removed) > 0 || err != nil {
		t.Errorf("another run's clean-up removed %v: %v", removed, err)
	}
	for _, c := range []struct {
		shape spec.Shape
		found bool
	}{{spec.Shape{Nodes: 2}, false}, {spec.Shape{}, true}, {spec.Shape{}, false}} {
		adopted := new(cluster.Cluster)
		err := d.Adopt(t.Context(), adopted, requestFor(c.shape))
		if err == nil || errors.Is(err, cluster.ErrNoneParked) == c.found || (adopted.Lifecycle != nil) != c.found {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestOnlyAFewClustersStayParkedAndCleanRemovesThem(t *testing.T) {
	d := withStoppedNodes(t)
	oldest := park(t, d, time.Hour)
	for range mostParked {
		park(t, d, time.Hour)
	}
	removed, err := folder.RemoveOrphans(folder.Filter{Containers: true, Kept: true}, d.deleteCluster)
	if len(removed) != mostParked || slices.Contains(removed, oldest.Name()) || err != nil {
		t.Errorf("clean removed %v: %v", removed, err)
	}
}

func TestAnIdleClusterIsDeletedWithNoFurtherRun(t *testing.T) {
	f := park(t, withStoppedNodes(t), time.Second)
	err := retry.For(t.Context(), time.Minute, func(context.Context) error {
		if _, err := os.Stat(f.Path); err == nil {
			return errors.New("its folder is still there")
		}
		return nil
	})
	if err != nil || written("removed") != "the-node\n" {
		t.Errorf("removed were %q: %v", written("removed"), err)
	}
}

func TestAResetRemovesEachPulledNameAndMayKeepTheLastLayers(t *testing.T) {
	const list = `REF TYPE DIGEST SIZE PLATFORMS LABELS
registry.k8s.io/pause:3 index sha256:a 1 KiB linux/amd64 -
example.com/app:1 manifest sha256:b 1 KiB linux/amd64 -
sha256:new manifest sha256:b 1 KiB linux/amd64 -
sha256:old manifest sha256:c 1 KiB linux/amd64 -
`
	for keepLayers, want := range map[bool][]string{
		false: {"example.com/app:1", "sha256:new", "sha256:old"},
		true:  {"example.com/app:1", "sha256:old"},
	} {
		if got := pulledImages(list, []string{"registry.k8s.io/pause:3"}, keepLayers); !slices.Equal(got, want) {
			t.Errorf("with keepLayers %t, got %v", keepLayers, got)
		}
	}
}
