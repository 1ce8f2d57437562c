package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/internal/spec"
)

func initCommand() *cobra.Command {
	var r request
	var system string
	cmd := &cobra.Command{
		Use:   "init [PATH]",
		Short: "Write a matrix.yaml for the chart, kustomization or manifests at or below PATH",
		Long: `Init finds what a project installs, infers its prerequisites and the Kubernetes versions that it
can claim, and writes matrix.yaml in the working directory. It never overwrites a file.

It takes every chart, with the settings of chart-testing's ct.yaml, and the kustomization or manifests
that users install. To choose another package, give that as PATH.
It downloads only what the package itself refers to.

With --ci it also writes the workflows for pull requests, the night and a release. A matrix that exists is used.`,
		Example: `  seatrial init
  seatrial init --ci github
  seatrial init charts/mine -f test/matrix.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("ci") && !slices.Contains(scaffold.Systems, system) {
				return fmt.Errorf("--ci %q: want %s", system, strings.Join(scaffold.Systems, " or "))
			}
			if err := r.fill(cmd); err != nil {
				return err
			}
			text, err := r.initialise(cmd, args, system)
			return errors.Join(err, show(cmd, text))
		},
	}
	r.addFlags(cmd)
	cmd.Flags().StringVar(&system, "ci", "", "also write the workflows for `SYSTEM`: github or gitlab")
	return cmd
}

// initialise writes the files, and returns what to tell of those that it has written.
func (r *request) initialise(cmd *cobra.Command, args []string, system string) (string, error) {
	fetcher, err := r.OpenSources()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	var written []string
	ci := scaffold.CI{System: system, Matrix: cmp.Or(r.Selection.File, spec.DefaultMatrix), Revision: cmp.Or(revision(), unknownRevision)}
	if system == "" || len(args) > 0 || !isFile(ci.Matrix) {
		matrix, err := scaffold.Write(cmd.Context(), fetcher, append(args, ".")[0], ci.Matrix)
		if err != nil {
			return "", err
		}
		for _, message := range matrix.Warnings {
			warn(cmd.ErrOrStderr(), message)
		}
		out.WriteString(matrix.Text + "\n")
		written = append(written, ci.Matrix)
	}
	ci.Cells = r.planProfiles(cmd, &out)
	if system != "" {
		if ci.Cells[""] == nil {
			return out.String(), fmt.Errorf("no workflow was written, since %s has no cells: mend it, and run this again", ci.Matrix)
		}
		paths, notes, err := ci.Write(cmd.Context(), fetcher)
		if err != nil {
			return out.String(), err
		}
		if ci.Revision == unknownRevision {
			warn(cmd.ErrOrStderr(), "this build does not know its commit: replace "+unknownRevision+" in the workflows with one of Seatrial's")
		}
		for _, note := range notes {
			out.WriteString(report.Plain(note) + "\n")
		}
		written = append(written, paths...)
	}
	next := "seatrial run"
	if r.Selection.File != "" {
		next += " -f " + shellescape.Quote(ci.Matrix)
	}
	return out.String() + report.Plain("Wrote "+strings.Join(written, ", ")+". Next: "+next) + "\n", nil
}

// unknownRevision keeps a workflow from running with a Seatrial that nobody has chosen.
const unknownRevision = "COMMIT"

// planProfiles plans the profiles that the workflows run, and says how large each is.
func (r *request) planProfiles(cmd *cobra.Command, out *strings.Builder) map[string][]spec.Cell {
	planned := map[string][]spec.Cell{}
	for _, profile := range scaffold.Profiles {
		cells, err := spec.Plan(spec.Selection{File: r.Selection.File, Profile: profile, History: noHistory{}})
		if err != nil {
			warn(cmd.ErrOrStderr(), redact.URLs(err.Error()))
			continue
		}
		planned[profile] = cells
		fmt.Fprintf(out, "%-8s %s on this machine\n", cmp.Or(profile, "a run")+":", size(cells, r.Pace()))
	}
	return planned
}

// noHistory stands in for the history, which a new project or a shallow clone lacks.
type noHistory struct{ spec.History }

func (noHistory) LastRelease(_, _ []string) (spec.Previous, error) {
	return spec.Previous{None: "init does not look for it"}, nil
}

func (u noHistory) LastPublished(spec.Source, string, string) (spec.Previous, error) {
	return u.LastRelease(nil, nil)
}
