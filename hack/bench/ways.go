package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/versions"
)

// timed runs a command, which an interrupt leaves the time to delete its clusters.
func timed(ctx context.Context, name string, args ...string) (time.Duration, *os.ProcessState, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdout, cmd.Stderr, cmd.Cancel = os.Stderr, os.Stderr, nil
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return time.Since(start), cmd.ProcessState, nil
}

// seatrial fails unless every cell passes: a cell that fails stops early.
func seatrial(ctx context.Context, way string, args ...string) (r run, err error) {
	out := filepath.Join("seatrial-out", "bench", way)
	var state *os.ProcessState
	if r.wall, state, err = timed(ctx, "bin/seatrial", append([]string{"run", "--addon", "sample/default", "--images", "bin/images", "--out", out}, args...)...); err != nil {
		return r, err
	}
	if r.peak = state.SysUsage().(*syscall.Rusage).Maxrss; runtime.GOOS == "linux" {
		r.peak <<= 10
	}
	r.Report, err = report.Read(out)
	return r, err
}

// The watch is the 20 s for which Seatrial sees each container stay up.
const script = `export KUBECONFIG=$(mktemp)
trap 'kind delete cluster --name "bench-$$"; rm -f "$KUBECONFIG"' EXIT
kind create cluster --name "bench-$$" --image "$1"
kind load image-archive --name "bench-$$" bin/images/sample.tar
helm install sample fixtures/sample/chart --namespace sample-system --create-namespace --wait
sleep 20`

func plainScript(ctx context.Context, release versions.Release) (time.Duration, error) {
	image := strings.NewReplacer("{minor}", release.String(), "{version}", release.Version).Replace(cmp.Or(os.Getenv("SEATRIAL_NODE_IMAGE"), release.Image))
	took, _, err := timed(ctx, "bash", "-ec", script, "plain", image)
	return took, err
}
