package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestASuiteDeletesItsClustersBeforeGoTestEndsIt(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestScriptedSuite$", "-test.timeout=6s")
	cmd.Env = []string{"SCRIPT=endless"}
	out, err := cmd.CombinedOutput()
	if err == nil || !strings.Contains(string(out), "clusters deleted") || !strings.Contains(string(out), "-timeout is near") {
		t.Errorf("got %v:\n%s", err, out)
	}
}
