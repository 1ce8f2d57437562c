package cluster

import (
	"context"
	"errors"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/versions"
)

// A cell mostly waits, so a core takes two.
const cellsPerCore, mostCells = 2, 12

// room keeps boots few, because kind gives a node a fixed 30 s to start.
func (p kindProvider) room(ctx context.Context, release versions.Release) (cells, boots int) {
	cores, err := p.cores(ctx, release)
	if err != nil {
		cores = float64(p.engine.CPUs) // what keeps a container from starting is for the first boot to report
	}
	// Each cluster has 2 GiB, and the host keeps one.
	cells = min(int(math.Ceil(cores*cellsPerCore)), p.engine.CPUs*cellsPerCore, int(p.engine.Memory>>30-1)/2, mostCells)
	// A node takes some 40 inotify instances, and Linux's default limit is 128.
	if text, err := os.ReadFile("/proc/sys/fs/inotify/max_user_instances"); err == nil {
		limit, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		cells = min(cells, limit/50)
	}
	cells = max(cells, 1)
	if p.engine.Program == "podman" {
		return cells, 1 // it does not survive two clusters creating kind's network at once
	}
	return cells, (cells + 2) / 3
}

// spin keeps $1 processes busy for a second, and prints the CPU that they got, in percent of a core.
const spin = `TIMEFORMAT=%P; exec 2>&1; time { for _ in $(seq "$1"); do timeout 1 sh -c 'while :; do :; done' & done; wait; }`

// cores measures how many a container gets. The engine counts all of the machine's, even in a CI job that may use only a few.
func (p kindProvider) cores(ctx context.Context, release versions.Release) (float64, error) {
	image, err := p.engine.pull(ctx, p.image(release), p.Offline)
	if err != nil {
		return 0, err
	}
	// With a cluster's folder and label, the container is removed as a node is, however the run ends.
	f, err := newFolder()
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	out, err := p.engine.run(ctx, "run", "--label", clusterLabel+"="+f.name(), "--name", f.name()+"-measure", "--network", "none",
		"--entrypoint", "bash", image, "-c", spin, "spin", strconv.Itoa(min(p.engine.CPUs, mostCells/cellsPerCore)))
	if err := errors.Join(err, p.engine.removeCluster(f)); err != nil {
		return 0, err
	}
	percent, err := strconv.ParseFloat(out, 64)
	return percent / 100, err
}
