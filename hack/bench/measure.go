package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
)

// A cost is what one program took.
type cost struct {
	started time.Time
	seconds float64
	// ownCPU is the seconds of CPU of the program and its children. hostCPU is those of the whole host, nodes included.
	ownCPU, hostCPU float64
	// peak is the program's own resident memory in bytes.
	peak uint64
}

func hostCPU() float64 {
	fs, _ := procfs.NewDefaultFS() // without it, Stat fails
	stat, _ := fs.Stat()           // it is 0 on any system but Linux
	cpu := stat.CPUTotal
	return cpu.User + cpu.Nice + cpu.System + cpu.IRQ + cpu.SoftIRQ
}

// measure runs a program with its output in the log of that name.
func (b *bench) measure(name string, cmd *exec.Cmd) (c cost, err error) {
	output, err := os.Create(filepath.Join(b.out, name+".log"))
	if err != nil {
		return c, err
	}
	defer func() { err = errors.Join(err, output.Close()) }()
	cmd.Stdout = output
	cmd.Stderr = output
	cmd.Cancel = nil // an interrupt reaches it too, and it needs the time to delete its clusters
	before := hostCPU()
	c.started = time.Now()
	if err := cmd.Start(); err != nil {
		return c, err
	}
	peak := make(chan uint64)
	go func() { peak <- peakOf(cmd.Process.Pid) }()
	if err = cmd.Wait(); err != nil {
		err = fmt.Errorf("%w: see %s", err, output.Name())
	}
	c.seconds = time.Since(c.started).Seconds()
	c.ownCPU = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	c.hostCPU = hostCPU() - before
	c.peak = <-peak
	return c, err
}

// peakOf follows a process to its end. The figure that wait gives would be that of its largest child, an API server.
func peakOf(pid int) (peak uint64) {
	process, err := procfs.NewProc(pid)
	for err == nil {
		var status procfs.ProcStatus
		status, err = process.NewStatus()
		peak = max(peak, status.VmHWM)
		time.Sleep(100 * time.Millisecond)
	}
	return peak
}

// A run is one of Seatrial's.
type run struct {
	cost
	report.Report
}

// seatrial measures a command whose cells must all come to the verdict want, since any other would have another cost.
func (b *bench) seatrial(ctx context.Context, name string, want diagnose.Verdict, args ...string) (run, error) {
	args = slices.Concat(args, []string{"--k8s", b.k8s, "--images", b.images, "--out", b.reportOf(name)})
	return b.withReport(name, want, exec.CommandContext(ctx, "bin/seatrial", args...))
}

func (b *bench) reportOf(name string) string { return filepath.Join(b.out, name+"-report") }

func (b *bench) withReport(name string, want diagnose.Verdict, cmd *exec.Cmd) (r run, err error) {
	if err := os.RemoveAll(b.reportOf(name)); err != nil {
		return r, err
	}
	var exit error
	r.cost, exit = b.measure(name, cmd)
	b.peak = max(b.peak, r.peak)
	if r.Report, err = report.Read(b.reportOf(name)); err != nil || len(r.Cells) == 0 {
		return r, errors.Join(errors.New("no cell has run"), exit, err)
	}
	for _, c := range r.Cells {
		if c.Verdict != want {
			err = errors.Join(err, fmt.Errorf("want %s: %s", want, c.Text()))
		}
	}
	return r, err
}

// stages prints how often and for how long the cells did each thing.
func (r run) stages() {
	var names []string
	count := map[string]int{}
	seconds := map[string]float64{}
	for _, c := range r.Cells {
		for _, span := range c.Timeline {
			if count[span.Name] == 0 {
				names = append(names, span.Name)
			}
			count[span.Name]++
			seconds[span.Name] += span.Seconds
		}
	}
	for _, name := range names {
		detail("  %-30s %3d times, %5.1f s each", name, count[name], seconds[name]/float64(count[name]))
	}
}
