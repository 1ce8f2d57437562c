package scenario

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// This file stands in for the render of an add-on that a command installs: it looks at the cluster before and after.

// runInstaller runs the installer. Where that is a command, it notes in op what has appeared.
func (l *Live) runInstaller(ctx context.Context, op *evidence.Operation, installer func() install.Outcome) (install.Outcome, error) {
	t := l.Trial
	release := t.Installed().Package.Release
	if release.Command == nil {
		outcome := installer()
		return outcome, t.AwaitCommand()
	}
	before, err := t.Cluster.Inventory(ctx)
	if err != nil {
		return install.Outcome{}, err
	}
	outcome := installer()
	if err := t.AwaitCommand(); err != nil || ctx.Err() != nil || op.Action == evidence.Uninstall {
		return outcome, err
	}
	after, err := t.Cluster.Inventory(ctx)
	if err != nil {
		return outcome, err
	}
	op.Unrendered = true
	op.Appeared = l.appeared(before, after)
	if release.Namespace == "" {
		l.followWorkloads(op.Appeared)
	}
	if !t.Cluster.Can(spec.RunsPods) {
		t.Omit(evidence.Omission{What: "admission of the pods that a command installs", Lacks: spec.RunsPods})
	}
	if op.Action == evidence.Upgrade && t.Previous != nil && len(op.Appeared) == 0 && !anyChanged(t, before, after) {
		t.Omit(evidence.Omission{What: "an upgrade from an older release", Why: "the command changed nothing in the cluster"})
	}
	return outcome, nil
}

// appeared lists the add-on's new objects, without those that another object owns.
func (l *Live) appeared(before, after cluster.Inventory) (refs []evidence.Ref) {
	t := l.Trial
	for uid, item := range after {
		if _, existed := before[uid]; existed || len(item.OwnerReferences) > 0 {
			continue
		}
		switch ref := item.Ref(); {
		case t.Owners.Of(ref) == evidence.RoleAddon:
			refs = append(refs, ref)
		case t.Cluster.Can(spec.Disposable) || !t.Cluster.Made(uid):
		case ref.Serves():
			why := fmt.Sprintf("on an existing cluster, only workloads in %s are watched", t.Target().Namespace)
			t.Omit(evidence.Omission{What: ref.String(), Why: why})
		default:
			t.Owners.Claim(evidence.RoleAddon, ref)
			refs = append(refs, ref)
		}
	}
	slices.SortFunc(refs, func(a, b evidence.Ref) int { return strings.Compare(a.String(), b.String()) })
	return refs
}

// followWorkloads takes the namespace of the first workload for the add-on's, unless one is in the namespace that it has now.
func (l *Live) followWorkloads(appeared []evidence.Ref) {
	t := l.Trial
	first := slices.IndexFunc(appeared, evidence.Ref.Serves)
	// What a later release adds elsewhere does not move the add-on.
	if first < 0 || l.followed {
		return
	}
	l.followed = true
	if slices.ContainsFunc(appeared, func(r evidence.Ref) bool { return r.Serves() && r.Namespace == t.Target().Namespace }) {
		return
	}
	t.MoveTo(appeared[first].Namespace)
}

// anyChanged reports whether one of the add-on's objects was changed or deleted. A new status or a renewed Lease is no change.
func anyChanged(t *trial.Trial, before, after cluster.Inventory) bool {
	for uid, was := range before {
		if t.Existed(uid) || was.Kind == "Lease" || t.Owners.Of(was.Ref()) != evidence.RoleAddon {
			continue
		}
		now, remains := after[uid]
		if !remains || now.Generation != was.Generation || was.Generation == 0 && now.ResourceVersion != was.ResourceVersion {
			return true
		}
	}
	return false
}
