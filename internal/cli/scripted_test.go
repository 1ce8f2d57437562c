package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"k8s.io/klog/v2"

	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

// scriptedCells prints its options, gives the cells the verdicts in $VERDICTS or each $EVERY_VERDICT, and ends as $END says.
func scriptedCells(ctx context.Context, cells []spec.Cell, o run.Options) (report.Report, error) {
	fmt.Printf("out=%s node=%s offline=%t images=%q mirror=%s parallel=%d shuffle=%d fresh=%t keep=%t\n",
		o.Out, o.NodeImage, o.Offline, o.ImageDirs, o.Mirror, o.Parallel, o.Shuffle, o.Fresh, o.KeepFailed)
	fmt.Printf("set=%q image=%q namespace=%s\n", o.Selection.Set, o.Selection.Images, o.Selection.Namespace)
	fmt.Printf("provider=%s context=%s binaries=%s repeat=%d\n", o.Provider, o.Context, o.APIBinaries, o.Repeat)
	debuglog.From(ctx).Debug("the cells begin")
	klog.Warning("client-go has no context")
	part, err := o.Selection.Part()
	r := report.Report{Plan: part}
	for i, verdict := range strings.Fields(os.Getenv("VERDICTS") + strings.Repeat(" "+os.Getenv("EVERY_VERDICT"), len(cells))) {
		o.Observer.Step(i, cells[i], "installing")
		result := scriptedResult(cells[i], diagnose.Verdict(verdict))
		dir := filepath.Join(o.Out, result.Evidence)
		err = errors.Join(err, os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "log"), []byte(result.Name()), 0o644))
		r.Cells = append(r.Cells, result)
		o.Observer.Done(i, result)
	}
	return r, errors.Join(err, report.Write(o.Out, r), scriptedEnd(ctx))
}

func scriptedResult(c spec.Cell, verdict diagnose.Verdict) report.Cell {
	result := report.NewCell(c)
	result.Verdict = verdict
	result.Evidence = path.Join("cells", c.Addon+"_"+c.Kubernetes.String()+"_"+c.Scenario.Name)
	if verdict == diagnose.Fail {
		result.Findings = []report.Finding{
			{Cause: "crashloop", Severity: diagnose.SeverityError, Object: "Deployment a/web", Path: "chart/templates/web.yaml", Line: 3},
		}
	}
	return result
}

func scriptedPrepare(ctx context.Context, cells []spec.Cell, o run.Options) ([]string, error) {
	fmt.Printf("cells=%d mirror=%s\n", len(cells), o.Mirror)
	return strings.Fields(os.Getenv("MISSING")), scriptedEnd(ctx)
}

func scriptedClean(ctx context.Context) ([]string, error) {
	return strings.Fields(os.Getenv("REMOVED")), scriptedEnd(ctx)
}

func scriptedEnd(ctx context.Context) error {
	switch end := os.Getenv("END"); end {
	case "usage":
		return fmt.Errorf("no such folder: %w", run.ErrUsage)
	case "broken":
		return errors.New("the disk is full\x1b[2J")
	case "hangup":
		for range 2 {
			if err := syscall.Kill(os.Getpid(), syscall.SIGHUP); err != nil {
				return err
			}
			<-ctx.Done()
		}
	case "second-run":
		second := exec.CommandContext(ctx, "scripted", os.Args[1:]...)
		second.Env = append(os.Environ(), "END=")
		said, err := second.CombinedOutput()
		fmt.Printf("second: %v: %s", err, said)
	case "interrupt", "interrupt-twice":
		if err := syscall.Kill(os.Getpid(), syscall.SIGTERM); err != nil {
			return err
		}
		<-ctx.Done()
		if end == "interrupt-twice" {
			if err := syscall.Kill(os.Getpid(), syscall.SIGINT); err != nil {
				return err
			}
			time.Sleep(time.Minute)
		}
	}
	return nil
}
