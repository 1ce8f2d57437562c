package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// remakePatience lets a program make again what it had made before.
const remakePatience = 15 * time.Second

// divergences reports where the cluster differs from a clean install: as the cause of a failure, or else if it matters.
func divergences(j *judgement) {
	failures := slices.Clone(j.Findings)
	// An operation that has failed may not have come to the object, and a program that is down cannot make it.
	settled := !j.Latest().Failed() && (j.Up() || !j.Can(spec.RunsPods))
	for _, d := range j.Check.Divergences {
		f := j.divergent(d)
		blamed := !j.mayFollow(d, failures) && j.blame(&f, d.Object, func(victim Finding) bool { return j.followsFrom(victim, d) })
		if blamed || settled && j.matters(d) {
			j.add(f)
		}
	}
}

// mayFollow reports whether a divergence may be a consequence of the failures, and not their cause.
func (j *judgement) mayFollow(d evidence.Divergence, failures []Finding) bool {
	if !d.Seen || j.Latest().Action != evidence.Install {
		return d.How == evidence.Superseded && j.Latest().Failed()
	}
	// After a removal, some program has to make the object anew.
	return !vital(d) || slices.ContainsFunc(failures, func(f Finding) bool {
		waits := f.Cause == cause.NotReady && f.Object.Serves() || f.Cause == cause.InstallFailed
		return !f.Warning && !waits
	})
}

func vital(d evidence.Divergence) bool {
	return slices.ContainsFunc(d.Users, func(r evidence.Reference) bool { return r.Vital })
}

// followsFrom reports whether a divergence explains a failure.
func (j *judgement) followsFrom(victim Finding, d evidence.Divergence) bool {
	uses := slices.ContainsFunc(d.Users, func(r evidence.Reference) bool { return r.From == victim.Object })
	switch {
	case victim.Cause == cause.StateDiffers:
		return false
	case victim.Object == d.Object:
		return d.How == evidence.Superseded || d.How == evidence.Outdated
	case d.Object.Group == rbacv1.GroupName:
		return uses && victim.Cause == cause.RBACDenied
	case !lacksObject(victim) && victim.Cause != cause.Crashloop:
		return false
	}
	notFound := fmt.Sprintf("%q not found", d.Object.Name)
	return uses || d.How == evidence.Absent && slices.ContainsFunc(j.quotesFor(victim), func(q Line) bool {
		return strings.Contains(q.Text, notFound) && strings.Contains(strings.ToLower(q.Text), strings.ToLower(d.Object.Kind))
	})
}

// matters reports whether a maintainer would act on a divergence that has broken nothing yet.
func (j *judgement) matters(d evidence.Divergence) bool {
	// Hardly a chart has hooks for a rollback, and its users know that.
	if j.Latest().Action == evidence.Rollback && len(d.Hooks) > 0 && d.How != evidence.Absent {
		return false
	}
	// What an install renders and its own programs then remove is gone by design, unless a pod cannot start without it.
	if j.Latest().Action == evidence.Install && !d.Seen && !vital(d) {
		return false
	}
	// A program may read a Secret through the API, and what was in it is lost.
	deleted := d.How == evidence.Absent && len(d.Hooks) == 0 && len(d.Users) == 0 && slices.Contains(stateful, d.Object.Kind)
	return d.Object.Acts() || deleted || slices.ContainsFunc(d.Users, func(r evidence.Reference) bool { return r.From.Serves() })
}

func (j *judgement) divergent(d evidence.Divergence) Finding {
	f := Finding{Cause: cause.StateDiffers, Object: d.Object, Warning: true, File: d.File, Line: d.Line, Details: []string{string(d.How)}}
	action, hooks := j.Latest().Action, strings.Join(d.Hooks, ",")
	switch {
	case d.Seen:
		f.Message = "This release had it earlier in the cell, and it has not come back."
		if d.How == evidence.Incomplete {
			f.Message = fmt.Sprintf("Its key %s had a value earlier in the cell, and now has none.", some(d.Parts))
		}
		f.Hint = "let the program that makes it do so whenever it is missing, and leave what a program fills out of the templates"
		f.patience = remakePatience
		f = f.in(j.document(d.Object))
	case d.How == evidence.Superseded:
		f.Message = fmt.Sprintf("A clean install does not have it. It is left from the release before this %s, and still in force.", action)
		f.Hint = "keep its name from release to release, or tell users to delete it: no tool removes a hook, and kubectl apply removes nothing"
	case d.How == evidence.Outdated:
		f.Message = fmt.Sprintf("It is a hook for %s, so this %s has left it. A clean install differs in %s.", hooks, action, some(d.Parts))
		f.Hint = fmt.Sprintf("make it an ordinary object, or a hook for pre-%s too", action)
	case d.How == evidence.Incomplete:
		f.Message = fmt.Sprintf("A clean install renders its key %s, but the cluster does not have that key.", some(d.Parts))
		f.Hint = "render the key for upgrades too, and let a program patch its own keys only: an apply or a replace removes the others"
	case len(d.Hooks) > 0:
		f.Message = fmt.Sprintf("It is a hook for %s, and is not there after this %s.", hooks, action)
		f.Hint = "make it an ordinary object, or a hook for upgrades too that hook-succeeded does not delete"
	default:
		f.Message = fmt.Sprintf("A clean install has it, but it is not rendered for this %s, and is not there.", action)
		f.Hint = "render it whatever .Release.IsInstall and lookup say, with the content that lookup finds: Helm deletes what is left out"
	}
	if len(d.Users) > 0 {
		f.Message += fmt.Sprintf(" %s uses it.", d.Users[0].From)
		f.Evidence = []Line{{"field", fmt.Sprintf("%s: %s", d.Users[0].From, d.Users[0].Path)}}
	}
	if d.How == evidence.Incomplete && d.Writer.Name != "" {
		f.Message += fmt.Sprintf(" The last program to write to it was %s.", d.Writer)
		f.Evidence = append(f.Evidence, Line{"writer", d.Writer.String()})
	}
	if f.File != "" {
		f.Evidence = append(f.Evidence, location(evidence.Document{File: f.File, Line: f.Line}))
	}
	f.Details = append(f.Details, d.Parts...)
	return f
}

// churn warns of what changes each time that the same release is applied. A restart may be intended, so it is no error.
func churn(j *judgement) {
	changes := j.Latest().Churn
	if len(changes) == 0 || j.Latest().Failed() {
		return
	}
	// A new Secret is the root: pods follow it through a checksum.
	root := changes[max(0, slices.IndexFunc(changes, func(d evidence.Difference) bool { return d.Object.Kind == "Secret" }))].Object
	document := j.document(root)
	f := Finding{
		Cause: cause.StateDiffers, Object: root, Warning: true,
		Message: "Applying the same release again restarts its pods.",
		Hint:    "in the pod template, use a checksum of what the pods read, not a random value, the revision or the time",
	}
	if root.Kind == "Secret" {
		f.Message = "Applying the same release again gives it new content, while those who have read it keep the old."
		f.Hint = "keep the value that is in the cluster with lookup, or let a program generate it only where it is missing"
	}
	for _, d := range changes {
		f.Evidence = append(f.Evidence, Line{"changed", d.Object.String() + ": " + some(d.Paths)})
		f.Details = append(f.Details, d.Object.String())
	}
	j.add(f.in(document))
}
