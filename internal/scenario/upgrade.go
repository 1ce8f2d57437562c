package scenario

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/gitops"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

func init() {
	register("upgrade", (*Live).upgrade)
	register("rollback", (*Live).rollback)
}

func (l *Live) upgrade(ctx context.Context, step Op) error {
	t, op := l.Trial, evidence.Operation{Action: evidence.Upgrade, Again: step.Upgrade.Again}
	if l.halfUpgraded {
		t.SetInstalled(l.earlier)
	}
	pkg, hadValues := t.Installed().Package, len(t.Target().Values) > 0
	switch {
	case !op.Again:
		pkg = t.Package(step.Traits().Release)
		l.earlier = t.Installed()
		t.SetValues(step.Upgrade.Values)
	case l.earlier.Package == pkg && len(t.Target().Values) == 0:
		l.prober.KeepNothing()
		return nil
	}
	next := trial.Installation{Package: pkg, Render: pkg.Render(ctx, t.Target())}
	next.Render.Replaces = t.Installed().Render.Documents
	run := func(target install.Target) install.Outcome { return pkg.Upgrade(ctx, target, next.Render) }
	// What should survive was noted before the first try.
	if !l.halfUpgraded {
		if err := errors.Join(t.CheckVacant(ctx, l.place(ctx, next.Render)), l.prober.Keep(ctx, next.Render)); err != nil {
			return err
		}
	}
	var before []install.Document
	switch {
	case step.Upgrade.BreakOff:
		missed, err := l.breakOff(ctx, op, next, run)
		if missed {
			return &fault.NotApplicableError{Why: "the upgrade has no hook and changes no workload; add an upgradeFrom that differs"}
		}
		return err
	case !l.halfUpgraded:
		if pkg == t.Current && len(l.prerequisites.behind) > 0 {
			if err := l.upgradePrerequisites(ctx, &op); err != nil {
				return err
			}
			next.Render = pkg.Render(ctx, t.Target()) // it may see other APIs now
		}
		l.prober.NoteOutOfSync(ctx)
		if l.repeats(op, next, hadValues) {
			before = l.steady(ctx)
		}
		l.compare(ctx, &op, next)
		if err := l.prober.WatchUpgrade(ctx); err != nil {
			return err
		}
	}
	err := l.operate(ctx, op, next, func() install.Outcome { return run(t.Target()) })
	if err == nil && len(before) > 0 {
		changes := churn(before, l.steady(context.WithoutCancel(ctx)))
		t.Update(func(e *evidence.Evidence) { e.Operations[len(e.Operations)-1].Churn = changes })
	}
	return err
}

// repeats reports whether an upgrade has the same inputs as the operation before. A second sync is judged by its render instead.
func (l *Live) repeats(op evidence.Operation, next trial.Installation, hadValues bool) bool {
	t := l.Trial
	same := op.Again || next.Package == t.Installed().Package && !hadValues && len(t.Target().Values) == 0
	return same && !t.Cell.Shape.Behind && next.Render.Installer.Name() != spec.GitOps
}

// compare notes what can be told of an upgrade beforehand, from the release that is there and the next.
func (l *Live) compare(ctx context.Context, op *evidence.Operation, next trial.Installation) {
	t := l.Trial
	op.Narrowed = append(op.Narrowed, install.Narrowed(t.Installed().Render.Documents, next.Render.Documents)...)
	sameInputs := next.Package == t.Installed().Package && len(t.Target().Values) == 0
	if op.Again {
		return
	}
	if sameInputs && next.Render.Installer.Name() == spec.GitOps {
		op.Unstable = l.unstable(ctx, next.Render)
	} else if why := l.whyNoUpgrade(next, sameInputs); why != "" {
		t.Omit(evidence.Omission{What: "an upgrade from an older release", Why: why})
	}
	reuser, reuses := next.Render.Installer.(install.ValueReuser)
	_, kept := t.Installed().Render.Installer.(install.ValueReuser)
	if reuses && kept && next.Render.Err == nil && !t.UnderTest(t.Installed().Package) && t.UnderTest(next.Package) {
		op.WithOldValues = next.Package.TryOldValues(ctx, t.Target(), reuser)
	}
}

// whyNoUpgrade says why a step that was meant to upgrade from an older release does not.
func (l *Live) whyNoUpgrade(next trial.Installation, sameInputs bool) string {
	t := l.Trial
	was := t.Installed().Render.Documents
	sameRender := len(was) == len(next.Render.Documents) && len(install.Differences(was, next.Render.Documents)) == 0
	switch {
	case t.Cell.Shape.Behind: // it is the cluster that has changed
	case sameInputs && t.Target().Via != nil: // the scenario asks for no older release
	case sameInputs && t.Previous == nil, t.Cell.SameRelease:
		return cmp.Or(t.Cell.NoPrevious, "there is no upgradeFrom") + ", so the same release was applied again"
	case sameRender && next.Package.Release.Command == nil && t.Installed().Package == t.Previous && len(t.Cell.Images) == 0:
		return "upgradeFrom is the same release as the one under test"
	}
	return ""
}

// unstable lists what differs between the render that was synced and a later one from the same inputs. Hooks may differ.
func (l *Live) unstable(ctx context.Context, later install.Render) []evidence.Difference {
	target, synced := l.Trial.Target(), l.Trial.Installed()
	// The APIs that the add-on has brought along are an input too.
	if !slices.Equal(synced.Render.APIs, later.APIs) {
		target.APIs = synced.Render.APIs
		later = synced.Package.Render(ctx, target)
	}
	return install.Differences(gitops.Resources(synced.Render.Documents), gitops.Resources(later.Documents))
}

func (l *Live) rollback(ctx context.Context, _ Op) error {
	t, earlier := l.Trial, l.earlier
	// The installer that upgraded also rolls back, to a revision that the earlier one has kept.
	rollbacker, able := t.Installed().Render.Installer.(install.Rollbacker)
	if _, kept := earlier.Render.Installer.(install.Rollbacker); !able || !kept {
		t.Omit(evidence.Omission{What: "rollback", Why: "only Helm can roll back"})
		return nil
	}
	// The API server lets no CRD drop a version that it has stored.
	if crd, gained := gainedVersion(earlier.Render, t.Installed().Render); gained {
		t.Omit(evidence.Omission{What: "rollback", Why: crd.String() + " has gained a version"})
		return nil
	}
	earlier.Render.Installer = t.Installed().Render.Installer
	op, target := evidence.Operation{Action: evidence.Rollback}, t.Target()
	target.Revision = earlier.Render.Revision
	return l.operate(ctx, op, earlier, func() install.Outcome { return earlier.Package.Rollback(ctx, target, rollbacker) })
}

// gainedVersion finds a CRD that serves a version in the later render which it does not serve in the earlier one.
func gainedVersion(earlier, later install.Render) (evidence.Ref, bool) {
	for _, now := range later.Documents {
		for _, was := range earlier.Documents {
			isNew := func(r evidence.Resource) bool { return !slices.Contains(was.Defines, r) }
			if was.Ref == now.Ref && slices.ContainsFunc(now.Defines, isNew) {
				return now.Ref, true
			}
		}
	}
	return evidence.Ref{}, false
}
