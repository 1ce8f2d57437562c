package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// references reports the references that miss the package's own objects. Where pods run, they have the last word.
func references(j *judgement) {
	if j.withheld() {
		return
	}
	// The rules for webhooks, APIServices and renames have tried the reference itself.
	explained := lists.Filter(j.Findings, func(f Finding) bool { return f.Cause == cause.HardcodedName || callsService(f.Object) })
	for _, d := range j.Latest().Dangling {
		if j.resolvedSince(d) || slices.ContainsFunc(explained, func(f Finding) bool { return f.Object == d.From }) {
			continue
		}
		f := danglingFinding(d).in(j.document(d.From))
		// A program may yet make a Secret or fill in a key, but hardly an account in the place of one that the package has.
		f.Warning = !d.Vital || d.To.Kind != "ServiceAccount"
		if !f.Warning {
			f.patience = quietSpell
		}
		// Without pods, no call shows that the API server looks for its Service in the wrong namespace.
		if callsService(d.From) && d.To.Kind == "Service" && d.To.Namespace != d.Meant.Namespace && !j.Can(spec.RunsPods) {
			f = inOtherNamespace(f, d.To, d.Meant.Namespace)
			f.Warning = false
		}
		if d.Vital {
			j.blame(&f, d.To, func(victim Finding) bool { return victim.Object == d.From && lacksObject(victim) })
		}
		j.add(f)
	}
}

// inOtherNamespace turns a finding into one about a reference to a Service that has the right name.
func inOtherNamespace(f Finding, service evidence.Ref, actual string) Finding {
	f.Cause = cause.HardcodedName
	f.Message = fmt.Sprintf("It points at %s, but that Service is in %s.", service, actual)
	f.Hint = "give the reference the Service's namespace, such as {{ .Release.Namespace }}, or name the documented namespace in the matrix"
	return f
}

func callsService(object evidence.Ref) bool {
	return slices.Contains([]string{"admissionregistration.k8s.io", "apiregistration.k8s.io", "apiextensions.k8s.io"}, object.Group)
}

// resolvedSince reports whether a program has supplied what a reference lacked.
func (j *judgement) resolvedSince(d evidence.Dangling) bool {
	_, made := j.Service(d.To)
	started := slices.ContainsFunc(j.PodsOf(d.From), func(p evidence.Pod) bool {
		return !p.Created.Before(j.Latest().Start.Truncate(time.Second)) && (p.Phase == "Running" || p.Phase == "Succeeded")
	})
	return made && len(d.Parts) == 0 || d.Vital && started
}

// blame makes a finding about an object the root cause of the errors that follow from it. It reports false if there are none.
func (j *judgement) blame(f *Finding, object evidence.Ref, follows func(victim Finding) bool) (blamed bool) {
	for i := range j.Findings {
		victim := &j.Findings[i]
		if victim.Warning || !follows(*victim) {
			continue
		}
		victim.needs = append(slices.Clip(victim.needs), object)
		if !blamed {
			f.about = []evidence.Ref{victim.Object, object}
			f.Evidence = slices.Concat(f.Evidence, j.events(victim.Object))
			f.Warning = false
			f.patience = victim.patience
			f.since = victim.since
			f.undecided = victim.undecided
		}
		blamed = true
	}
	return blamed
}

// lacksObject reports whether a finding is one that a workload has for lack of an object.
func lacksObject(f Finding) bool {
	return f.Cause == cause.NotReady || f.Cause == cause.MissingPrerequisite
}

func danglingFinding(d evidence.Dangling) Finding {
	f := Finding{Cause: cause.DanglingReference, Object: d.From, Evidence: []Line{{"field", d.Path}}}
	part := "port"
	if d.To.Kind == "Secret" || d.To.Kind == "ConfigMap" {
		part = "key"
	}
	switch {
	case d.Meant == d.From:
		f.Message = fmt.Sprintf("A probe asks for the port %s, which its own container does not declare.", some(d.Parts))
		f.Hint = "give the probe the port's number: the kubelet looks for a name in that container only"
		f.Details = d.Parts
	case len(d.Parts) > 0:
		f.Message = fmt.Sprintf("It asks for the %s %s, which %s does not have.", part, some(d.Parts), d.Meant)
		f.Hint = fmt.Sprintf("give the %s the same name in both places, under the same condition", part)
		f.Details = d.Parts
		if len(d.Has) > 0 {
			f.Evidence = append(f.Evidence, Line{part + "s", some(d.Has)})
		}
	case d.Supplied:
		f.Message = fmt.Sprintf("It names %s, but a prerequisite puts that %s in %s.", d.To, d.To.Kind, d.Meant.Namespace)
		f.Hint = "put the two in one namespace: a pod can use nothing from another"
		f.Details = []string{d.To.Kind + " " + d.To.Name}
	case d.Selector != "":
		f.Message = fmt.Sprintf("It selects no %s of the package. The nearest is %s.", d.To.Kind, d.Meant)
		f.Hint = "give it the labels and the namespace of what it is for, and render the two under the same condition"
		f.Details = []string{"selector"}
		f.Evidence = append(f.Evidence, Line{"selector", d.Selector})
	default:
		f.Message = fmt.Sprintf("It names %s, which nothing creates. The package has %s instead.", d.To, d.Meant)
		f.Hint = "build the reference and the object's own name and namespace from the same template"
		f.Details = []string{d.To.Kind + " " + d.To.Name}
	}
	return f
}
