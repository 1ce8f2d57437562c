package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"seatrial": func() { os.Exit(Main()) },
		"scripted": func() { os.Exit(execute(lab{scriptedCells, scriptedPrepare, scriptedClean})) },
	})
}

func TestScripts(t *testing.T) {
	kubeconfig := serveClusters(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			// The first folder holds only the commands of TestMain, so no container engine is in reach.
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("KUBECONFIG", kubeconfig)
			env.Setenv("CANDIDATE", versions.Candidate().String())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits implements "exits STATUS COMMAND...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exited.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// scriptedCells prints its options, gives the cells the verdicts in $VERDICTS, and ends as $END says.
func scriptedCells(ctx context.Context, cells []spec.Cell, o run.Options) (report.Report, error) {
	fmt.Printf("out=%s node=%s offline=%t images=%q mirror=%s parallel=%d fresh=%t keep=%t\n",
		o.Out, o.NodeImage, o.Offline, o.ImageDirs, o.Mirror, o.Parallel, o.Fresh, o.KeepFailed)
	fmt.Printf("set=%q image=%q namespace=%s\n", o.Selection.Set, o.Selection.Images, o.Selection.Namespace)
	fmt.Printf("provider=%s context=%s binaries=%s repeat=%d\n", o.Provider, o.Context, o.APIBinaries, o.Repeat)
	var r report.Report
	for i, verdict := range strings.Fields(os.Getenv("VERDICTS")) {
		c := cells[i]
		o.Observer.Step(i, c, "installing")
		r.Cells = append(r.Cells, report.Cell{
			Addon: c.Addon, Kubernetes: c.Kubernetes.Version, Scenario: c.Scenario.Name, Verdict: report.Verdict(verdict),
		})
		o.Observer.Done(i, r.Cells[i])
	}
	return r, scriptedEnd(ctx)
}

func scriptedPrepare(ctx context.Context, cells []spec.Cell, o run.Options) error {
	fmt.Printf("cells=%d mirror=%s\n", len(cells), o.Mirror)
	return scriptedEnd(ctx)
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
