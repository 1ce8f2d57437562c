//go:build e2e

package faults

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
)

func TestTheAPIProviderFindsADeadWebhooksReachWithoutDialling(t *testing.T) {
	t.Parallel()
	p := newProcess(t, "run", "--provider", "api", "--k8s", "1.34", "--scenario", "admission-down", "--addon", "sample/default",
		"--set", "webhooks.pods.labelled=false")
	findings := fmt.Sprint(p.start().ends(1, diagnose.Fail)[0].Findings)
	if !strings.Contains(findings, "webhook-blocks-unrelated") || !strings.Contains(findings, "no endpoints available") || strings.Contains(findings, "dial tcp") {
		t.Errorf("the findings are %s", findings)
	}
}

func TestTwoRunsShareOneCache(t *testing.T) {
	t.Parallel()
	cache := "SEATRIAL_CACHE=" + t.TempDir()
	runs := []*process{sample(t, "--provider", "api", "--scenario", "install"), sample(t, "--provider", "api", "--scenario", "install")}
	for _, p := range runs {
		p.cmd.Env = append(p.cmd.Env, cache)
		p.start()
	}
	for _, p := range runs {
		if cell := p.ends(0, diagnose.Partial)[0]; len(cell.NotExercised) == 0 {
			t.Error("a partial cell does not say what it left out")
		}
	}
}

func TestNoServerOutlivesAKilledRun(t *testing.T) {
	t.Parallel()
	p := sample(t, "--provider", "api", "--scenario", "install,admission-down").start().until(": install")
	servers := func() bool { return exec.Command("pgrep", "--full", p.tmp).Run() == nil }
	if !servers() {
		t.Fatal("no server runs")
	}
	p.signal(syscall.SIGKILL)
	for deadline := time.Now().Add(time.Minute); servers(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("a server still runs")
		}
	}
}
