// Package cli is the command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/seatrial/seatrial/internal/cluster/providers"
	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/history"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

const (
	exitFailed         = 1
	exitUsage          = 2
	exitInfrastructure = 3
)

// runsCells is the annotation of a command that runs cells and writes their report to --out.
const runsCells = "runs-cells"

// A backend does the work that needs a container engine.
type backend struct {
	cells   func(context.Context, []spec.Cell, run.Options) (report.Report, error)
	prepare func(context.Context, []spec.Cell, run.Options) (missing []string, err error)
	clean   func(context.Context) ([]string, error)
}

// An exit is an error that sets the exit status, and is silent if it wraps none.
// Any other error from a command is one of usage or configuration.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string {
	if e.err == nil {
		return ""
	}
	return e.err.Error()
}

func (e exit) Unwrap() error { return e.err }

// infrastructureError gives err the exit status 3, unless it is nil or a mistake in usage.
func infrastructureError(err error) error {
	if err == nil || errors.Is(err, run.ErrUsage) {
		return err
	}
	return exit{exitInfrastructure, err}
}

// Main runs the command in os.Args and returns its exit status.
func Main() int {
	LimitMemory()
	defer install.BorrowHelm()()
	return execute(backend{run.Cells, run.Prepare, providers.Clean})
}

func execute(work backend) int {
	ctx, stop := UntilHangup(untilInterrupted())
	defer stop()
	cmd, err := newRoot(work).ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	status := exitUsage
	if e, ok := errors.AsType[exit](err); ok {
		status = e.status
	} else if errors.Is(err, history.ErrFetch) {
		status = exitInfrastructure
	}
	// A mistake in the flags ends a run before its own code has withdrawn the earlier report.
	if status == exitUsage && cmd.Annotations[runsCells] != "" {
		outs := append([]string{""}, givenFlags(cmd)["out"]...)
		WithdrawReport(outs[len(outs)-1])
	}
	if message := strings.TrimSpace(err.Error()); message != "" {
		lines := strings.Split("seatrial: "+redact.URLs(message), "\n")
		for _, line := range lines {
			fmt.Fprintln(os.Stderr, report.Plain(line))
		}
	}
	return status
}

func newRoot(work backend) *cobra.Command {
	root := &cobra.Command{
		Use: "seatrial",
		Long: `Seatrial checks that a Kubernetes add-on installs, survives and leaves cleanly on every
Kubernetes version that it claims. Where it does not, Seatrial names the cause.`,
		Example: `  seatrial doctor
  seatrial init
  seatrial run ./chart --k8s 1.34
  seatrial plan --profile nightly
  seatrial explain crashloop`,
		Version:           version(),
		PersistentPreRunE: begin,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.InitDefaultVersionFlag() // so that the -v of "seatrial -v run" is not taken to have the value run
	root.SetVersionTemplate("seatrial {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(
		initCommand(), doctorCommand(), runCommand(work), exploreCommand(), planCommand(), prepareCommand(work),
		reportCommand(), explainCommand(), cleanCommand(work), versionCommand(),
	)
	addCompletion(root)
	return root
}

// begin starts the debug log, and checks the flags.
func begin(cmd *cobra.Command, _ []string) error {
	verbose, _ := cmd.Flags().GetBool("verbose") // It is false for a command that lacks the flag.
	cmd.SetContext(debuglog.Start(cmd.Context(), verbose, cmd.ErrOrStderr()))
	// The process is Seatrial's own, so the lines that client-go writes without a context can go there too.
	klog.SetLogger(klog.FromContext(cmd.Context()))
	return checkFlags(cmd)
}

// show writes a command's result.
func show(cmd *cobra.Command, text string) error {
	_, err := fmt.Fprint(cmd.OutOrStdout(), text)
	return infrastructureError(err)
}

// LimitMemory makes the garbage collector work harder as the process nears 300 MB, of which the
// program's own code takes about a third. GOMEMLIMIT overrides it.
func LimitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(180 << 20)
	}
}
