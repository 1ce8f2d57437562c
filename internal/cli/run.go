package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/progress"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

func runCommand(work backend) *cobra.Command {
	var r request
	cmd := &cobra.Command{
		Use:   "run [SOURCE...]",
		Short: "Test add-ons on real clusters",
		Long: `Run tests each selected add-on on each Kubernetes version in each scenario, and writes a report.

SOURCE is a chart (a folder, a .tgz or oci://), manifests (files, folders or URLs) or a
kustomization. With no SOURCE, run reads matrix.yaml.

The exit status is 1 if an add-on failed, 2 for wrong usage or configuration, and 3 if a
cell could not be judged, nothing was tested, or a release does not qualify.`,
		Example: `  seatrial run ./chart --k8s 1.30-1.34
  seatrial run ./chart --k8s 1.34 --image example.com/mine=mine:dev --set replicas=2
  seatrial run --profile nightly --shard 2/4
  seatrial run --provider api --k8s 1.15-latest --scenario install
  seatrial run ./chart --provider existing --context staging
  seatrial run --addon mine --k8s 1.23 --scenario install --keep-failed`,
		Annotations: map[string]string{runsCells: "true"},
		RunE: func(cmd *cobra.Command, sources []string) error {
			return r.perform(cmd, sources, func(cells []spec.Cell) (report.Report, error) {
				if spec.Applicable(cells) > 0 {
					cmd.PrintErrln("To run: " + size(cells, r.Pace()) + ".")
				}
				return work.cells(cmd.Context(), cells, r.Options)
			})
		},
	}
	r.addFlags(cmd)
	return cmd
}

// perform plans the cells, has work take them to their verdicts, and sets the exit status.
func (r *request) perform(cmd *cobra.Command, sources []string, work func([]spec.Cell) (report.Report, error)) error {
	surviveClosedPipe()
	out, err := TakeOut(r.Out)
	if err != nil {
		return err
	}
	defer out.Release()
	r.Out = out.Dir
	if r.Repeat == 0 && cmd.Flags().Changed("repeat") {
		return errors.New("--repeat 0: want 1 or more")
	}
	cells, err := r.plan(cmd, sources)
	if err != nil {
		return err
	}
	printer := progress.New(progress.Options{Steps: cmd.ErrOrStderr(), Results: cmd.OutOrStdout(), Total: len(cells), Plain: r.Verbose})
	r.Observer = printer
	result, err := work(cells)
	return conclude(cmd, result, r.Out, errors.Join(err, unlessClosedPipe(printer.Close())))
}

// conclude prints the summary of a run that ended with err, and sets the exit status.
func conclude(cmd *cobra.Command, result report.Report, out string, err error) error {
	if err == nil || len(result.Cells) > 0 {
		summary := result.Summary()
		if err == nil {
			summary += "Report: " + report.Plain(filepath.Join(out, "index.html")) + "\n"
		}
		err = errors.Join(err, unlessClosedPipe(Announce(result, cmd.OutOrStdout())), unlessClosedPipe(show(cmd, summary)))
	}
	switch status := result.ExitCode(); {
	case status == exitFailed: // It wins over any trouble in the infrastructure.
		return exit{exitFailed, err}
	case cmd.Context().Err() != nil:
		return exit{exitInfrastructure, err}
	case err == nil && status != 0:
		return exit{status: status}
	}
	return infrastructureError(err)
}

// surviveClosedPipe makes output to a closed pipe an error instead of the end of the process.
func surviveClosedPipe() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// unlessClosedPipe drops the error of a reader that has left, such as head. The verdicts are in the report.
func unlessClosedPipe(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// Announce writes the annotations and the step summary on GitHub Actions, and does nothing elsewhere.
func Announce(result report.Report, stdout io.Writer) error {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return nil
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.Rel(cmp.Or(os.Getenv("GITHUB_WORKSPACE"), dir), dir)
	}
	if err != nil {
		return fmt.Errorf("finding the working directory in GITHUB_WORKSPACE: %w", err)
	}
	return report.GitHub(result, dir, stdout, os.Getenv("GITHUB_STEP_SUMMARY"))
}
