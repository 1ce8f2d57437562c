package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
)

// finish checks that the right build was tested, and runs the user's own checks on a cell that has passed.
func (t *trial) finish(ctx context.Context) error {
	failed := slices.ContainsFunc(t.findings, func(f diagnose.Finding) bool { return !f.Warning })
	if unused := t.actor.UnusedOverrides(); len(unused) > 0 && !t.judged.Latest().Failed() {
		return fmt.Errorf("nothing under test refers to the image %s, so the wrong build was tested; the add-on uses %s", strings.Join(unused, ", "), t.imageNames())
	}
	if t.cluster.Borrowed {
		t.notExercised("the add-on's calls to the API and its webhooks' certificates: an existing cluster shows neither its audit log nor its nodes")
		if len(t.options.ImageDirs) > 0 {
			t.notExercised("--images: an existing cluster pulls for itself")
		}
	}
	if failed || t.options.Check == nil {
		return nil
	}
	t.progress("run the Go checks")
	if err := t.options.Check(ctx, t.cell, Access{Config: t.cluster.Config, Kubeconfig: t.cluster.Kubeconfig, Namespace: t.judged.Addon.Namespace}); err != nil {
		t.findings = append(t.findings, diagnose.Finding{
			Cause: cause.CheckFailed, Object: evidence.Ref{Kind: "Release", Namespace: t.judged.Addon.Namespace, Name: t.judged.Addon.Release},
			Message: "A Go check of the suite failed.", Evidence: []string{"check: " + err.Error()}, Hint: "mend the add-on or the check",
		})
	}
	return ctx.Err()
}

func (t *trial) imageNames() string {
	var names []string
	for _, image := range t.actor.Images() {
		names = append(names, image.Name)
	}
	return strings.Join(names, ", ")
}

// save adds what the trial saw to the cell's result, and writes its evidence.
func (t *trial) save(ctx context.Context, dir string) error {
	now := t.actor.Evidence(ctx)
	t.noteImages(t.actor)
	t.notExercised(t.actor.NotExercised()...)
	for _, f := range now.Faults {
		t.span("fault", string(f.Kind), f.Start, cmp.Or(f.End, now.Now))
	}
	for _, p := range now.Pods {
		for _, c := range p.Containers {
			for _, exit := range c.Exits {
				if p.Role == evidence.RoleAddon {
					t.span("restart", p.Name+" "+c.Name, exit.Finished, exit.Finished)
				}
			}
		}
	}
	return t.redactor.Write(dir, t.actor.Record(cmp.Or(t.judged, now)))
}
