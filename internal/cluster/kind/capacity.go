package kind

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/versions"
)

const (
	// A cell waits for half of its time. Its cluster uses CPU even then, so two cells for each core are slower than this.
	cellsPerCore = 1.5
	mostCells    = 12
	// A node takes some 40 inotify instances, and Linux's default limit is 128.
	inotifyPerCell = 50
	// These are in bytes.
	memoryPerCell, memoryForHost = 2 << 30, 1 << 30
)

// Capacity keeps boots few. Each keeps more than a core busy, and kind gives a node a fixed 30 s to start.
func (d driver) Capacity(ctx context.Context, release versions.Release) (cells, boots int) {
	fitInto := func(memory int64) int { return int(min((memory-memoryForHost)/memoryPerCell, mostCells)) }
	runOn := func(cores float64) int { return int(math.Ceil(cores * cellsPerCore)) }
	cells = min(runOn(float64(d.engine.CPUs)), fitInto(d.engine.Memory))
	// If no container starts, the first boot will say why.
	if got, err := d.measure(ctx, release); err == nil {
		cells = min(cells, runOn(got.percent/100), got.inotify/inotifyPerCell, fitInto(got.memory))
	}
	cells = max(cells, 1)
	if d.engine.Program == engine.Podman {
		return cells, 1 // it does not survive two clusters creating kind's network at once
	}
	return cells, max((cells+1)/3, 1)
}

// measureScript prints the limit of inotify instances. It then keeps $1 processes busy for a second,
// and prints the CPU that they got, in percent of a core. Last comes the limit of memory.
const measureScript = `cat /proc/sys/fs/inotify/max_user_instances
TIMEFORMAT=%P; exec 2>&1; time { for _ in $(seq "$1"); do timeout 1 sh -c 'while :; do :; done' & done; wait; }
` + cluster.MemoryLimitScript

// A share is what a container gets of its host.
type share struct {
	inotify int
	percent float64
	memory  int64
}

// measure finds what a container gets. The engine counts all the machine's cores and memory, even in a CI job with limits,
// and its kernel need not be Seatrial's.
func (d driver) measure(ctx context.Context, release versions.Release) (got share, err error) {
	image, err := d.pull(ctx, release)
	if err != nil {
		return got, err
	}
	// With a cluster's folder and label, the container is removed as a node is, however the run ends.
	f, err := folder.ForContainers(ctx)
	if err != nil {
		return got, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	out, err := d.engine.Output(ctx, "run", "--label", clusterLabel+"="+f.Name(), "--name", f.Name()+"-measure", "--network", "none",
		"--cgroupns", "host", // or the limits of the cgroups above its own would be hidden
		"--entrypoint", "bash", image, "-c", measureScript, "measure", strconv.Itoa(min(d.engine.CPUs, mostCells/cellsPerCore)))
	if err := errors.Join(err, d.deleteCluster(f)); err != nil {
		return got, err
	}
	_, err = fmt.Sscan(out, &got.inotify, &got.percent, &got.memory)
	return got, err
}
