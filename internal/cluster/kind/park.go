package kind

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/lists"
)

const (
	parkedFile = "parked.json"
	// mostParked bounds what the runs at a desk leave running. The oldest go first.
	mostParked = 4
)

// parked is what a run has to know of a cluster that another has booted.
type parked struct {
	// Recipe is equal for clusters that were made in the same way.
	Recipe              string
	MirrorPath, Kubelet string
	Nodes               []string
	Images              map[string][]string
	Baseline            cluster.Baseline
}

// recipe is a digest of all that goes into a boot.
func (i *instance) recipe() string {
	parts, _ := json.Marshal([]any{ // all of it is plain data
		kindConfig(i.Release, i.Shape, i.engine.CgroupV2, mirrorAddress), i.Shape, auditPolicy, i.cluster.ImageID, i.donorID,
		i.Seatrial, i.engine.Program, os.Getenv("DOCKER_HOST"), os.Getenv("DOCKER_CONTEXT"), os.Getenv("CONTAINER_HOST"),
	})
	return fmt.Sprintf("%x", sha256.Sum256(parts))
}

// expireScript ends as soon as the marker $1 is gone. If that is still there after $2 seconds, it has the engine $3
// delete the nodes that follow, and removes the cluster's folder. Only podman gives the nodes volumes with their label.
const expireScript = `marker=$1 left=$2 engine=$3; shift 3
while [ "$left" -gt 0 ]; do
  [ -e "$marker" ] || exit 0
  sleep 2; left=$((left - 2))
done
rm "$marker" && "$engine" rm --force --volumes "$@" || exit
for node; do
  for volume in $("$engine" volume ls --filter "label=$node" --quiet); do "$engine" volume rm --force "$volume"; done
done
rm -r "${marker%/*}"`

// Park implements cluster.Parker.
func (i *instance) Park(_ context.Context, idle time.Duration) error {
	state := parked{
		Recipe: i.recipe(), MirrorPath: i.mirrorPath, Kubelet: i.cluster.Kubelet, Images: i.images, Baseline: i.cluster.Baseline(),
		Nodes: lists.Map(i.nodes, func(n node) string { return n.name }),
	}
	text, err := json.Marshal(state)
	if err := errors.Join(err, os.WriteFile(i.folder.File(parkedFile), text, 0o600)); err != nil {
		return err
	}
	marker, err := i.folder.Park(idle)
	if err != nil {
		return err
	}
	// If the watcher is killed, the first run after the expiry deletes the cluster.
	args := []string{"-c", expireScript, "seatrial-expiry", marker, strconv.Itoa(int(idle.Seconds())), i.engine.Program}
	watcher := exec.Command("/bin/sh", append(args, state.Nodes...)...) //nolint:noctx // it outlives the run
	watcher.Dir = "/"
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := watcher.Start(); err != nil {
		return err
	}
	go func() { _ = watcher.Wait() }() // so that it leaves no zombie if it ends first
	i.detach()
	for n, other := range folder.Parked() {
		if n < mostParked {
			continue
		}
		if oldest, claimed := other.Claim(); claimed {
			_ = i.deleteCluster(oldest) // a failure leaves an orphan, which `seatrial clean` reports
		}
	}
	return i.folder.Unlock()
}

// Adopt implements cluster.Adopter.
func (d driver) Adopt(ctx context.Context, c *cluster.Cluster, request cluster.Request) error {
	candidates := folder.Parked()
	if len(candidates) == 0 {
		return cluster.ErrNoneParked
	}
	i, err := d.newInstance(ctx, c, request)
	if err != nil {
		return errors.Join(cluster.ErrNoneParked, err) // the boot meets it again
	}
	for _, candidate := range candidates {
		var state parked
		text, _ := os.ReadFile(candidate.File(parkedFile)) // without it, decoding fails
		if json.Unmarshal(text, &state) != nil || state.Recipe != i.recipe() {
			continue
		}
		if f, claimed := candidate.Claim(); claimed {
			i.own(ctx, f)
			request.Started()
			return i.resume(ctx, state)
		}
	}
	return cluster.ErrNoneParked
}

func (i *instance) resume(ctx context.Context, state parked) error {
	c := i.cluster
	c.Kubeconfig = i.folder.File(kubeconfigFile)
	c.Kubelet = state.Kubelet
	c.SetBaseline(state.Baseline)
	i.mirrorPath = state.MirrorPath
	i.images = state.Images
	i.created = make(chan struct{})
	close(i.created)
	for _, name := range state.Nodes {
		n := node{i.engine, name}
		i.nodes = append(i.nodes, n)
		// This fails at once where a node has stopped, and the stages would go on trying.
		if err := n.exec(ctx, nil, nil, "true"); err != nil {
			return fmt.Errorf("reach its nodes: %w", err)
		}
	}
	var stages cluster.Stages
	stages.Add("connect to it", func(ctx context.Context) error {
		if err := i.connect(ctx); err != nil {
			return err
		}
		return c.ReadVersion()
	})
	stages.Add("connect the registry mirror", i.serveMirror)
	stages.Add("follow the audit log", i.followAudit)
	return stages.RunTogether(ctx)
}
