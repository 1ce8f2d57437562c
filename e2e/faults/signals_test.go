//go:build e2e

package faults

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
)

func TestAnInterruptLeavesNothing(t *testing.T) {
	t.Parallel()
	unfinished := []diagnose.Verdict{diagnose.Error, diagnose.Error}
	at := func(text string) func(*process) *process { return func(p *process) *process { return p.until(text) } }
	for name, c := range map[string]struct {
		stage    func(*process) *process
		signal   syscall.Signal
		verdicts []diagnose.Verdict
	}{
		"before any node": {at("create a cluster"), syscall.SIGTERM, unfinished},
		"in the boot":     {(*process).untilItHasANode, syscall.SIGINT, unfinished},
		"in the proof":    {at("prove the cluster healthy"), syscall.SIGTERM, unfinished},
		"in the install":  {at(": install"), syscall.SIGINT, unfinished},
		"in a fault":      {at("heal admission-down"), syscall.SIGINT, []diagnose.Verdict{diagnose.Pass, diagnose.Error}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := c.stage(sample(t, "--scenario", "install,admission-down").start())
			sent := time.Now()
			p.signal(c.signal)
			cells := p.ends(3, c.verdicts...)
			t.Logf("all was gone after %s", time.Since(sent).Round(100*time.Millisecond))
			if last := cells[len(cells)-1]; last.Reason != "the run was interrupted" {
				t.Errorf("the reason is %q", last.Reason)
			}
		})
	}
}

func TestAnInterruptWhileTheHostIsMeasuredLeavesNothing(t *testing.T) {
	t.Parallel()
	p := sample(t, "--scenario", "install,renamed", "--parallel", "2").start().until("measure the host").untilItHasAContainer()
	p.signal(syscall.SIGTERM)
	p.ends(3, diagnose.Error, diagnose.Error)
}

func TestASecondInterruptLeavesAtOnce(t *testing.T) {
	t.Parallel()
	p := sample(t, "--scenario", "install").start().untilItHasANode()
	p.signal(syscall.SIGINT)
	p.until("cleaning up").signal(syscall.SIGINT)
	if status := p.until("left at once").wait(); status != 3 {
		t.Errorf("the exit status is %d", status)
	}
}

// It is not parallel, because `clean` looks at all of the engine's clusters.
func TestOrphansAndOnlyOrphansAreRemoved(t *testing.T) {
	orphan := func(tmp string) *process {
		p := sample(t, "--scenario", "install")
		p.tmp = tmp
		p.start().untilItHasANode().signal(syscall.SIGKILL)
		p.wait()
		return p
	}
	tmp := t.TempDir()
	first := orphan(tmp)
	// A cluster of the user's, with a name like one of Seatrial's whose owner is gone.
	const stranger = "seatrial-4194304-1"
	image := strings.TrimSpace(docker(t, "inspect", "--format", "{{.Image}}", first.nodes()[0]))
	docker(t, "create", "--name", stranger+"-control-plane", "--label", "io.x-k8s.kind.cluster="+stranger, image)
	t.Cleanup(func() { docker(t, "rm", "--volumes", stranger+"-control-plane") })

	live := sample(t, "--scenario", "install")
	live.tmp = tmp
	if live.start().untilItHasANode(); len(first.nodes()) > 0 {
		t.Error("the next run left the orphan")
	}
	second := orphan(tmp)
	clean := newProcess(t, "clean")
	clean.tmp = tmp
	if status := clean.start().wait(); status != 0 || len(second.nodes()) > 0 || strings.Count(clean.printed.String(), "Removed") != 1 {
		t.Errorf("clean ended with %d and left %v", status, second.nodes())
	}
	if all := strings.Fields(docker(t, "ps", "--all", "--format", "{{.Names}}")); len(live.nodes()) != 1 || !slices.Contains(all, stranger+"-control-plane") {
		t.Errorf("a cluster that was no orphan is gone; these are left: %v", all)
	}
	live.signal(syscall.SIGTERM)
	live.ends(3, diagnose.Error)
}

func TestAKilledNodeCostsOneCell(t *testing.T) {
	t.Parallel()
	p := sample(t, "--scenario", "install,renamed").start().until("install: expect")
	docker(t, "kill", p.nodes()[0])
	if cells := p.ends(3, diagnose.Error, diagnose.Pass); len(cells[0].Findings) > 0 {
		t.Errorf("the add-on is blamed: %v", cells[0].Findings)
	}
}
