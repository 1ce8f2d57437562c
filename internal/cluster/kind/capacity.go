package kind

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/versions"
)

const (
	// These only bound the cells that wait for room. The gauge says how many run.
	cellsPerCore = 3
	mostCells    = 16
	mostBoots    = 6
	// Where the kernel does not tell the pressure, the cores go by rule of thumb.
	cellsPerUnmeasuredCore = 1.5
	// A node takes some 40 inotify instances, and Linux's default limit is 128.
	inotifyPerCell = 50
	// These are in bytes.
	memoryPerCell, memoryForHost = 1 << 30, 1 << 30
)

// Capacity starts the gauge.
func (d driver) Capacity(ctx context.Context, release versions.Kubernetes) (cells, boots int) {
	fitInto := func(memory int64) int { return int(min((memory-memoryForHost)/memoryPerCell, mostCells)) }
	cells = min(d.engine.CPUs*cellsPerCore, fitInto(d.engine.Memory))
	boots = min(d.engine.CPUs, mostBoots)
	// If no container starts, the first boot will say why.
	got, err := d.startGauge(ctx, release)
	if err == nil {
		cells = min(cells, got.inotify/inotifyPerCell, fitInto(got.memory))
	}
	if !got.tellsPressure {
		cells = min(cells, int(float64(d.engine.CPUs+1)*cellsPerUnmeasuredCore)-1)
		boots = (cells + 1) / 3
	}
	if d.engine.Program == engine.Podman {
		boots = 1 // it does not survive two clusters creating kind's network at once
	}
	return max(cells, 1), max(boots, 1)
}

// gaugeScript prints the limits of memory and of inotify instances, and whether the kernel tells the pressure.
// Until its input ends, it then prints twice a second the seconds since boot, the microseconds for which work has waited
// for a core, and the free memory in KiB. Work that a CPU quota holds back counts as waiting.
const gaugeScript = cluster.MemoryLimitScript + `
cat /proc/sys/fs/inotify/max_user_instances
grep -qs some /proc/pressure/cpu && echo true || echo false
while :; do
  read -r uptime _ </proc/uptime
  { read -r _ _ _ _ waited </proc/pressure/cpu; } 2>/dev/null || waited=0
  while read -r name free _ && [ "$name" != MemAvailable: ]; do :; done </proc/meminfo
  echo "$uptime ${waited#total=} $free"
  read -r -t 0.5 || (($? > 128)) || exit 0
done`

// limits are what a container may have of its host.
type limits struct {
	memory        int64
	inotify       int
	tellsPressure bool
}

// A gauge is a container that reports on the engine's host, whose kernel need not be Seatrial's.
type gauge struct {
	latest atomic.Pointer[cluster.Load]
	stop   func() error
}

// Load implements cluster.Gauge.
func (g *gauge) Load() (cluster.Load, bool) {
	if load := g.latest.Load(); load != nil {
		return *load, true
	}
	return cluster.Load{}, false
}

// Close implements cluster.Gauge.
func (g *gauge) Close() error {
	if g.stop == nil {
		return nil
	}
	return g.stop()
}

func (d driver) startGauge(ctx context.Context, release versions.Kubernetes) (got limits, err error) {
	_, image, err := d.pull(ctx, release)
	if err != nil {
		return got, err
	}
	// With a cluster's folder and label, the container is removed as a node is, however the run ends.
	f, err := folder.ForContainers(ctx)
	if err != nil {
		return got, err
	}
	stdin, holder, err := os.Pipe()
	if err != nil {
		return got, errors.Join(err, f.Remove())
	}
	output, stdout := io.Pipe()
	lifetime, end := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		stdout.CloseWithError(d.engine.Run(lifetime, stdin, stdout,
			"run", "--label", clusterLabel+"="+f.Name(), "--name", f.Name()+"-gauge", "--network", "none", "--interactive",
			"--cgroupns", "host", // or the limits of the cgroups above its own would be hidden
			"--log-driver", "none", "--entrypoint", "bash", image, "-c", gaugeScript))
	}()
	d.stop = func() error {
		end()
		err := errors.Join(output.Close(), holder.Close())
		<-ended
		return errors.Join(err, stdin.Close(), d.deleteCluster(f))
	}
	defer time.AfterFunc(time.Minute, end).Stop()
	lines := bufio.NewReader(output)
	if _, err := fmt.Fscan(lines, &got.memory, &got.inotify, &got.tellsPressure); err != nil {
		return limits{}, err
	}
	go d.follow(lines, got.memory)
	return got, nil
}

// A reading is one line of gaugeScript.
type reading struct {
	seconds, waited float64
	freeKiB         int64
}

// pressureReadings is how many readings the pressure is taken over.
const pressureReadings = 5

// follow turns readings into loads until they end. What the host has lost since the first is counted against the limit of memory.
func (g *gauge) follow(lines io.Reader, limit int64) {
	defer g.latest.Store(nil)
	var first reading
	var recent []reading
	for {
		var r reading
		if _, err := fmt.Fscan(lines, &r.seconds, &r.waited, &r.freeKiB); err != nil {
			return
		}
		if recent = append(recent[max(0, len(recent)+1-pressureReadings):], r); len(recent) == 1 {
			first = r
			continue
		}
		taken := max(0, first.freeKiB-r.freeKiB) << 10
		g.latest.Store(&cluster.Load{
			Pressure:   (r.waited - recent[0].waited) / 1e6 / (r.seconds - recent[0].seconds),
			FreeMemory: min(r.freeKiB<<10, limit-taken),
		})
	}
}
