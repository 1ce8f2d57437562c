package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/seatrial/seatrial/internal/report"
)

const (
	program = "bin/seatrial"
	results = "seatrial-out/bench"
)

// A run is one measured run of Seatrial, from the process's start to its end.
type run struct {
	Cells   []report.Cell
	Seconds float64
	// CPU is the seconds of it that the whole host used, and OwnCPU the share of Seatrial and the engine's client.
	CPU, OwnCPU float64
	// Peak is Seatrial's resident memory in MiB.
	Peak int64
}

func (r run) plus(other run) run {
	return run{
		Cells: slices.Concat(r.Cells, other.Cells), Seconds: r.Seconds + other.Seconds,
		CPU: r.CPU + other.CPU, OwnCPU: r.OwnCPU + other.OwnCPU, Peak: max(r.Peak, other.Peak),
	}
}

// hostCPU is the time for which the host's cores have been busy. It is 0 on any system but Linux.
func hostCPU() float64 {
	fs, _ := procfs.NewDefaultFS() // without it, Stat fails
	stat, _ := fs.Stat()
	cpu := stat.CPUTotal
	return cpu.User + cpu.Nice + cpu.System + cpu.IRQ + cpu.SoftIRQ
}

// timed runs a command, which an interrupt leaves the time to delete its clusters.
func timed(ctx context.Context, name string, args ...string) (seconds float64, state *os.ProcessState, err error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdout, cmd.Stderr, cmd.Cancel = os.Stderr, os.Stderr, nil
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return time.Since(start).Seconds(), cmd.ProcessState, fmt.Errorf("%s: %w", cmd, err)
	}
	return time.Since(start).Seconds(), cmd.ProcessState, nil
}

// seatrial measures a run whose cells may have any verdict.
func (b bench) seatrial(ctx context.Context, name string, args ...string) (run, error) {
	out := filepath.Join(results, name)
	before := hostCPU()
	seconds, state, err := timed(ctx, program, slices.Concat([]string{"run", "--images", b.images, "--out", out}, args)...)
	if state == nil || ctx.Err() != nil {
		return run{}, errors.Join(err, ctx.Err())
	}
	r, unread := report.Read(out)
	if unread != nil {
		return run{}, errors.Join(err, unread)
	}
	peak := state.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		peak >>= 10
	}
	own := state.UserTime() + state.SystemTime()
	return run{Cells: r.Cells, Seconds: seconds, CPU: hostCPU() - before, OwnCPU: own.Seconds(), Peak: peak}, nil
}

// sample measures a run of the healthy sample. It fails unless every cell is fine, because one that fails stops early.
func (b bench) sample(ctx context.Context, name string, args ...string) (run, error) {
	r, err := b.seatrial(ctx, name, append([]string{"--addon", "sample/default"}, args...)...)
	for _, c := range r.Cells {
		if !c.Verdict.OK() || c.Chained != nil {
			err = errors.Join(err, errors.New(c.Text()))
		}
	}
	return r, err
}

func (r run) String() string {
	return fmt.Sprintf("%7.1f s, %d MiB, %.0f s of CPU (Seatrial's %.0f s)", r.Seconds, r.Peak, r.CPU, r.OwnCPU)
}

// stages prints how often and for how long the cells did each thing.
func (r run) stages() {
	var names []string
	count, seconds := map[string]int{}, map[string]float64{}
	for _, c := range r.Cells {
		for _, span := range c.Timeline {
			name := map[string]string{"step": "the scenarios' steps", "cluster": span.Name}[span.Kind]
			if name != "" && count[name] == 0 {
				names = append(names, name)
			}
			count[name], seconds[name] = count[name]+1, seconds[name]+span.Seconds
		}
	}
	for _, name := range names {
		fmt.Printf("  %-40s %4d times %7.1f s\n", name, count[name], seconds[name])
	}
}
