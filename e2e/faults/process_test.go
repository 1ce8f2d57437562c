//go:build e2e

// Package faults breaks the infrastructure under a real Seatrial, and runs the providers other than kind. `make faults` runs it.
package faults

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
)

// A process is a running Seatrial with its own folder for temporary files, so that no other test's run removes its orphans.
type process struct {
	t        *testing.T
	cmd      *exec.Cmd
	lines    *bufio.Scanner
	out, tmp string
	printed  strings.Builder
}

func newProcess(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{t: t, cmd: exec.Command("bin/seatrial", args...), out: t.TempDir(), tmp: t.TempDir()}
	p.cmd.Env = os.Environ()
	// A terminal sends Ctrl-C to the whole group, the engine's clients too.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return p
}

// sample prepares a run of the sample add-on.
func sample(t *testing.T, args ...string) *process {
	t.Helper()
	return newProcess(t, append([]string{"run", "--addon", "sample/default", "--k8s", "1.34", "--images", "bin/images", "--parallel", "1"}, args...)...)
}

func (p *process) start() *process {
	p.t.Helper()
	p.cmd.Env = append(p.cmd.Env, "TMPDIR="+p.tmp, "SEATRIAL_OUT="+p.out)
	output, err := p.cmd.StdoutPipe()
	must(p.t, err)
	p.cmd.Stderr, p.lines = p.cmd.Stdout, bufio.NewScanner(output)
	must(p.t, p.cmd.Start())
	p.t.Cleanup(func() {
		if p.cmd.ProcessState == nil {
			p.signal(syscall.SIGKILL)
			p.wait()
		}
		for _, node := range p.nodes() {
			// A run that left at once may have had the engine begin this.
			out, err := exec.Command("docker", "rm", "--force", "--volumes", node).CombinedOutput()
			if err != nil && !strings.Contains(string(out), "already in progress") {
				p.t.Errorf("remove %s: %v: %s", node, err, out)
			}
		}
		if p.t.Failed() {
			p.t.Logf("%s printed:\n%s", p.cmd, &p.printed)
		}
	})
	return p
}

// until reads on to the next line that holds text.
func (p *process) until(text string) *process {
	p.t.Helper()
	for p.lines.Scan() {
		if fmt.Fprintln(&p.printed, p.lines.Text()); strings.Contains(p.lines.Text(), text) {
			return p
		}
	}
	p.t.Fatalf("it ended before it printed %q", text)
	return p
}

func (p *process) signal(s syscall.Signal) { must(p.t, syscall.Kill(-p.cmd.Process.Pid, s)) }

func (p *process) wait() (status int) {
	for p.lines.Scan() {
		fmt.Fprintln(&p.printed, p.lines.Text())
	}
	_ = p.cmd.Wait() // the status says all
	return p.cmd.ProcessState.ExitCode()
}

// ends waits for the exit status and the verdicts, and for nothing to be left.
func (p *process) ends(status int, verdicts ...diagnose.Verdict) []report.Cell {
	p.t.Helper()
	if got := p.wait(); got != status {
		p.t.Errorf("the exit status is %d, want %d", got, status)
	}
	folders, _ := filepath.Glob(filepath.Join(p.tmp, "seatrial-*"))
	if left := append(p.nodes(), folders...); len(left) > 0 {
		p.t.Errorf("it left %v", left)
	}
	r, err := report.Read(p.out)
	must(p.t, err)
	var got []diagnose.Verdict
	for _, cell := range r.Cells {
		got = append(got, cell.Verdict)
	}
	if fmt.Sprint(got) != fmt.Sprint(verdicts) {
		p.t.Fatalf("the verdicts are %v, want %v", got, verdicts)
	}
	return r.Cells
}

func (p *process) nodes() []string {
	return strings.Fields(docker(p.t, "ps", "--all", "--format", "{{.Names}}", "--filter", fmt.Sprintf("name=seatrial-%d-", p.cmd.Process.Pid)))
}

// untilItHasANode returns while kind is at work.
func (p *process) untilItHasANode() *process {
	p.t.Helper()
	return p.until("create a cluster").untilItHasAContainer()
}

func (p *process) untilItHasAContainer() *process {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); len(p.nodes()) == 0; time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatal("no container appeared")
		}
	}
	return p
}

func docker(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("docker", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("docker %v: %v: %s", args, err, out)
	}
	return string(out)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
