package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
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
		}.in(j.document(d.Object))
		for _, path := range d.Paths {
			f.Details = append(f.Details, d.Object.Name+" "+path)
		}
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
	for _, d := range j.Latest().Documents {
		upgradeHook := slices.Contains(d.Hooks, "pre-upgrade") || slices.Contains(d.Hooks, "post-upgrade")
		added := len(d.Hooks) == 0 && !slices.ContainsFunc(before, func(old evidence.Document) bool { return old.Ref == d.Ref })
		if d.Kind == "Job" && (upgradeHook || added) || d.Kind == "Pod" && upgradeHook {
			return d.Ref, true
		}
	}
	return evidence.Ref{}, false
}
