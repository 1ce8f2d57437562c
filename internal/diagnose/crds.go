package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// crdsFolder matches the files that Helm installs once and never upgrades.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/action/install.go
var crdsFolder = regexp.MustCompile(`^(?:charts/[^/]+/)*crds/`)

// staleCRDs finds CRDs that an upgrade did not create, or left at an older schema.
func staleCRDs(j *judgement) {
	if j.Latest().Failed() {
		return
	}
	job, hasJob := j.upgradeJob()
	for _, d := range j.Check.Drift {
		if slices.ContainsFunc(j.Findings, func(f Finding) bool { return f.Cause == cause.UpgradeDataLost && f.Object == d.Object }) {
			continue
		}
		if hasJob && !j.Can(spec.RunsPods) {
			j.skip(fmt.Sprintf("the upgrade of the CRDs, which %s may carry out", job))
			return
		}
		f := Finding{
			Cause: cause.CRDNotUpgraded, Object: d.Object, explainsAll: true, unfit: true, patience: 20 * time.Second,
			Message:  "The cluster lacks part of its new schema, so the new fields are dropped or refused.",
			Evidence: []Line{{"missing", fmt.Sprintf("%s: %s", d.Object.Name, some(d.Paths))}},
			Details:  lists.Map(d.Paths, func(path string) string { return d.Object.Name + " " + path }),
		}.in(j.document(d.Object))
		if !j.defined(d.Object) {
			f.Message = "It is new in this release, and the upgrade did not create it."
			f.Evidence = []Line{{"absent", d.Object.Name}}
		}
		if hasJob {
			f.Evidence = append(f.Evidence, Line{"job", fmt.Sprintf("%s is part of the upgrade, and did not apply it", job)})
		}
		f.Hint = "apply the CRD in each upgrade, and check that no hook or program puts an older one back"
		if crdsFolder.MatchString(f.File) {
			f.Hint = "Helm applies crds/ only at the first install: if your upgrade guide tells users to apply them, set `crds: apply`; " +
				"otherwise have a pre-upgrade hook or the operator apply them"
		}
		j.add(f)
	}
}

// defined reports whether the cluster serves a CRD's resource at any version.
func (j *judgement) defined(crd evidence.Ref) bool {
	return slices.ContainsFunc(j.Served, func(r evidence.Resource) bool { return r.GVR().GroupResource().String() == crd.Name })
}

// upgradeJob finds a Job or a pod that the last upgrade starts: an upgrade hook, or a Job that the release before did not have.
func (j *judgement) upgradeJob() (evidence.Ref, bool) {
	var before []evidence.Document
	if n := len(j.Operations); n > 1 {
		before = j.Operations[n-2].Documents
	}
	job, found := lists.Find(j.Latest().Documents, func(d evidence.Document) bool {
		upgradeHook := slices.Contains(d.Hooks, "pre-upgrade") || slices.Contains(d.Hooks, "post-upgrade")
		added := len(d.Hooks) == 0 && !slices.ContainsFunc(before, func(old evidence.Document) bool { return old.Ref == d.Ref })
		return d.Kind == "Job" && (upgradeHook || added) || d.Kind == "Pod" && upgradeHook
	})
	return job.Ref, found
}

// breakingCRDs finds CRDs that take less than they did. That is an error where an object from before has suffered from it.
func breakingCRDs(j *judgement) {
	if j.Latest().Running() || j.Latest().Failed() {
		return
	}
	for _, d := range j.Latest().Narrowed {
		f := Finding{
			Cause: cause.CRDBreakingChange, Warning: true, Object: d.Object,
			Details:  lists.Map(d.Paths, func(change string) string { return d.Object.Name + " " + change }),
			Message:  "Its new schema does not take all that the old one did.",
			Evidence: []Line{{"change", d.Object.Name + ": " + some(d.Paths)}},
			Hint:     "make such a change in a new version of the API, and go on serving the old one",
		}.in(j.document(d.Object))
		for _, s := range j.Check.Survivors {
			resource, _ := j.Served.Preferred(s.Object.Group, s.Object.Kind)
			harm, refusal := j.harmTo(s)
			if harm == "" || resource.GVR().GroupResource().String() != d.Object.Name {
				continue
			}
			f.Warning = false
			f.Message = fmt.Sprintf("%s was valid before the upgrade, and under the new schema it can no longer be %s.", s.Object, harm)
			f.Evidence = append(f.Evidence, Line{"error", refusal})
			f.about = []evidence.Ref{{Group: s.Object.Group}}
			f.explainsAll = true
			if s.Error != "" {
				f.patience = certificatePatience // a conversion webhook may be restarting
			}
		}
		j.add(f)
	}
}

// harmTo says what can no longer be done with an object from before the upgrade, and quotes the API server.
func (j *judgement) harmTo(s evidence.Survivor) (harm, refusal string) {
	switch {
	case s.Error != "":
		return "read", s.Error
	case s.Invalid != "":
		return "updated", s.Invalid
	}
	// From 1.30 on, an update may keep a value that has become invalid. The smoke workload then shows that it is.
	for _, r := range j.Check.Requests {
		if r.Purpose == evidence.ForSmoke && r.Object == s.Object && strings.Contains(r.Error, " is invalid: ") {
			return "created", r.Error
		}
	}
	return "", ""
}
