package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/versions"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"seatrial": func() { os.Exit(Main()) },
		"scripted": func() { os.Exit(execute(backend{scriptedCells, scriptedPrepare, scriptedClean})) },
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
			env.Setenv("CANDIDATE", versions.Of(versions.Latest().Minor+1).String())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "samecells": sameCells},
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

// sameCells implements "samecells DIR DIR", which compares two reports' cells and plans.
func sameCells(ts *testscript.TestScript, _ bool, args []string) {
	first, err := report.Read(ts.MkAbs(args[0]))
	ts.Check(err)
	second, err := report.Read(ts.MkAbs(args[1]))
	ts.Check(err)
	if diff := cmp.Diff(first.Cells, second.Cells, cmpopts.IgnoreFields(report.Cell{}, "Seconds")) + cmp.Diff(first.Plan, second.Plan); diff != "" {
		ts.Fatalf("(-%s +%s):\n%s", args[0], args[1], diff)
	}
}

func TestAClosedStandardOutputKeepsTheExitStatus(t *testing.T) {
	for verdict, want := range map[string]int{"pass": 0, "fail": exitFailed} {
		reader, writer, err := os.Pipe()
		if err = errors.Join(err, reader.Close()); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "scripted", "run", "../../fixtures/sample/chart", "--k8s", "1.34", "--out", t.TempDir())
		cmd.Stdout, cmd.Env = writer, append(os.Environ(), "VERDICTS="+verdict)
		if err := errors.Join(cmd.Run(), writer.Close()); cmd.ProcessState.ExitCode() != want {
			t.Errorf("%s: got %v, want the exit status %d", verdict, err, want)
		}
	}
}
