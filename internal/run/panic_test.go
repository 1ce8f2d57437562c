//go:build e2e

package run

import (
	"path/filepath"
	"testing"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestAPanicOnAClusterLeavesNothingBehind(t *testing.T) {
	binaries := apiBinaries(t)
	checkout(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	r, _ := ran(t, spec.Selection{Kubernetes: "1.34", Scenarios: installOnly}, binaries, "install")
	if r.Cells[0].Verdict != diagnose.Error || r.Cells[1].Verdict != diagnose.Partial {
		t.Errorf("got\n%s%s", r.Cells[0].Text(), r.Cells[1].Text())
	}
	if left, err := filepath.Glob(filepath.Join(temporary, "seatrial*", "*")); err != nil || len(left) > 0 {
		t.Errorf("%v; left behind: %q", err, left)
	}
}
