package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/e2e-framework/pkg/envconf"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

// TestScriptedSuite is the suite that the other tests start, since Ginkgo runs one suite in a process.
func TestScriptedSuite(t *testing.T) {
	script := os.Getenv("SCRIPT")
	if script == "" {
		t.Skip("runs only as the child of another test")
	}
	describe("cells", Options{
		Matrix: cmp.Or(os.Getenv("MATRIX"), "testdata/matrix.yaml"), Kubernetes: "1.33-1.34", Scenarios: []string{"install"},
		Out: t.TempDir(), Shard: os.Getenv("SHARD"),
		Check: func(_ context.Context, g gomega.Gomega, cell Cell, _ *envconf.Config) {
			if script == "check" {
				g.Expect(cell).NotTo(gomega.Equal(Cell{"mine/ha", "1.33", "install"}), "the queue is closed")
			}
		},
	}, func(ctx context.Context, cells []spec.Cell, o run.Options) (report.Report, error) {
		return scriptedCells(ctx, script, cells, o)
	})
	ginkgo.RunSpecs(t, "Scripted", ginkgo.Label("slow"))
}

// scriptedCells stands in for run.Cells. It finishes the cells in the opposite order to their specs.
func scriptedCells(ctx context.Context, script string, cells []spec.Cell, o run.Options) (report.Report, error) {
	r := report.Report{Release: script == "release"}
	switch script {
	case "no-engine":
		return r, errors.New("no engine answers")
	case "interrupt":
		if err := syscall.Kill(os.Getpid(), syscall.SIGINT); err != nil {
			return r, err
		}
		return r, deleteClusters(ctx)
	case "hangup":
		if err := syscall.Kill(os.Getpid(), syscall.SIGHUP); err != nil {
			return r, err
		}
		return r, deleteClusters(ctx)
	case "endless":
		return r, deleteClusters(ctx)
	case "first-fails":
		o.Observer.Done(0, report.Cell{Verdict: diagnose.Fail})
		return r, deleteClusters(ctx)
	}
	for i, c := range slices.Backward(cells) {
		o.Observer.Step(i, c, "started")
		result := report.Cell{Addon: c.Addon, Kubernetes: c.Kubernetes.Version, Scenario: c.Scenario.Name, Verdict: diagnose.Pass}
		if script == "verdicts" {
			result.Verdict = []diagnose.Verdict{diagnose.Known, diagnose.NotApplicable, diagnose.Skipped, diagnose.Error}[i]
			result.Reason = "because " + string(result.Verdict)
		}
		if script == "idle" {
			result.Verdict = diagnose.NotApplicable
		}
		if err := o.Check(ctx, c, run.Access{Config: &rest.Config{Host: "http://127.0.0.1:1"}}); err != nil {
			result.Verdict, result.Reason = diagnose.Fail, err.Error()
		}
		r.Cells = append(r.Cells, result)
		o.Observer.Done(i, result)
	}
	if script == "disk-full" {
		return r, errors.New("the disk is full")
	}
	return r, nil
}

func deleteClusters(ctx context.Context) error {
	<-ctx.Done()
	time.Sleep(300 * time.Millisecond) // Longer than the grace period that the tests give Ginkgo.
	_, err := fmt.Println("clusters deleted")
	return err
}
