package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/scenario/replay"
	"github.com/seatrial/seatrial/internal/trial"
)

// runScenario takes the add-on through its steps. With SEATRIAL_RECORD set, it leaves a recording of them in dir.
func (r *cellRun) runScenario(ctx context.Context, live *scenario.Live, dir string) (scenario.Result, error) {
	steps := r.cell.Scenario.Steps
	if os.Getenv("SEATRIAL_RECORD") == "" {
		return scenario.Run(ctx, live, steps, r.cell.Allow, observer{r})
	}
	recorder := replay.Record(live)
	result, err := scenario.Run(ctx, recorder, steps, r.cell.Allow, observer{r})
	archive, unrecorded := recorder.Archive(steps, r.redactor.JSON)
	return result, cmp.Or(err, unrecorded, os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "recording.txtar"), archive, 0o644))
}

// finish checks that the right build was tested, and runs the user's Go checks on a cell that has passed.
func (r *cellRun) finish(ctx context.Context, t *trial.Trial, result *scenario.Result) error {
	if unused := t.UnusedOverrides(); len(unused) > 0 && !result.Judged.Latest().Failed() {
		var used []string
		for _, image := range t.Images() {
			used = append(used, image.Name)
		}
		return fmt.Errorf("nothing under test refers to the image %s, so the wrong build was tested; the add-on uses %s",
			strings.Join(unused, ", "), strings.Join(used, ", "))
	}
	if result.Failed() || r.options.Check == nil {
		return nil
	}
	r.progress("run the Go checks")
	addon := result.Judged.Addon
	access := Access{Config: t.Cluster.Config, Kubeconfig: t.Cluster.Kubeconfig, Namespace: addon.Namespace}
	if err := r.options.Check(ctx, r.cell, access); err != nil {
		result.Findings = append(result.Findings, diagnose.Finding{
			Cause: cause.CheckFailed, Object: evidence.Ref{Kind: "Release", Namespace: addon.Namespace, Name: addon.Release},
			Message: "A Go check of the suite failed.", Evidence: []diagnose.Line{{Label: "check", Text: err.Error()}},
			Hint: "fix the add-on or the check",
		})
	}
	return ctx.Err()
}

// save adds what a scenario saw to the cell's result, and writes its evidence.
func (r *cellRun) save(ctx context.Context, dir string, live *scenario.Live, result scenario.Result) error {
	r.noteImages(live.Images())
	now := live.Evidence(ctx, false)
	r.note(result, now)
	for _, f := range now.Faults {
		r.span("fault", string(f.Kind), f.Start, cmp.Or(f.End, now.Now))
	}
	for _, p := range now.Pods {
		for _, c := range p.Containers {
			for _, exit := range c.Exits {
				if p.Role == evidence.RoleAddon && !exit.Finished.Before(r.start.Truncate(time.Second)) {
					r.span("restart", p.Name+" "+c.Name, exit.Finished, exit.Finished)
				}
			}
		}
	}
	return r.redactor.Write(dir, live.Record(cmp.Or(result.Judged, now)))
}

// note adds a scenario's result to the cell's. now is the evidence at its end.
func (r *cellRun) note(result scenario.Result, now *evidence.Evidence) {
	r.findings = append(r.findings, result.Findings...)
	r.notExercised(result.NotExercised...)
	r.result.Unfinished = r.result.Unfinished || result.Unfinished
	// Where the user named no installer, the choice is made only when the package is rendered.
	if op := now.Latest(); r.result.DefaultInstaller && op.Installer != "" {
		r.result.Installer, r.result.InstallerVersion = op.Installer, op.InstallerVersion
	}
}

// An observer puts a scenario's steps into the cell's progress lines and onto its timeline.
type observer struct{ cell *cellRun }

func (o observer) Progress(what string) { o.cell.progress(what) }

func (o observer) StepDone(name string, start, end time.Time) { o.cell.span("step", name, start, end) }
