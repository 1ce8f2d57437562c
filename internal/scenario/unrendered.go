package scenario

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/spec"
)

// JudgeUnrendered judges a cell whose package would fail to render on any cluster. For any other, the result has no finding.
func JudgeUnrendered(ctx context.Context, cell spec.Cell, pkg *install.Package, redactor *redact.Redactor) Result {
	steps := cell.Scenario.Steps
	target, at := firstUse(cell, pkg)
	if at < 0 {
		return Result{}
	}
	upgrades := slices.ContainsFunc(steps[:at], func(s spec.Step) bool { return s.Install != nil })
	render, outcome := pkg.Unrenderable(ctx, target, cell.Kubernetes.Version, upgrades)
	if len(outcome.Errors) == 0 {
		return Result{}
	}
	render.Register(redactor)
	now := time.Now()
	op := evidence.Operation{
		Action: evidence.Install, Start: now, End: now, Errors: outcome.Errors, Failures: outcome.Failures,
		Installer: render.Installer.Name(), InstallerVersion: render.Installer.Version(),
	}
	for _, d := range render.Documents {
		if d.Problem != "" {
			op.Documents = append(op.Documents, d.Document)
		}
	}
	e := &evidence.Evidence{
		Now: now, Minor: cell.Kubernetes.Minor, Operations: []evidence.Operation{op},
		Addon: evidence.Addon{Release: target.Release, Namespace: target.Namespace, Chart: pkg.IsChart()},
	}
	return Result{
		Findings: diagnose.Judge(e, cell.Allow).Findings, Judged: e, Unfinished: true,
		NotExercised: []string{"all that needs a cluster: the package does not render, so none was started"},
	}
}

// firstUse finds the step that first puts in the release under test, and where to.
// The index is -1 if a step before it could change what is rendered.
func firstUse(cell spec.Cell, pkg *install.Package) (target install.Target, index int) {
	target = pkg.Target(nil)
	for i, step := range cell.Scenario.Steps {
		if step.Install == nil && unknown(step) || step.Run != nil {
			break
		}
		if in := step.Install; in != nil {
			target.Release, target.Namespace = cmp.Or(in.ReleaseName, target.Release), cmp.Or(in.Namespace, target.Namespace)
			if target.Via = nil; in.Via != "" {
				target.Via = installers.Pick(in.Via, pkg.Release)
			}
			if in.Release == "" || in.Release == "current" || cell.Older() == nil {
				return target, i
			}
		}
		if step.Upgrade != nil && step.Upgrade.Release == "" {
			target.Values = step.Upgrade.Values
			return target, i
		}
	}
	return target, -1
}
