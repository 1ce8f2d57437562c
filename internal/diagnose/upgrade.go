package diagnose

import (
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// upgraded finds objects that an upgrade lost, and CRDs that it left behind.
func upgraded(j *judgement) {
	if j.Latest().Failed() {
		return
	}
	lost := slices.DeleteFunc(slices.Clone(j.Check.Survivors), func(s evidence.Survivor) bool { return s.Loss == "" })
	for _, s := range lost {
		f := Finding{
			Cause: cause.UpgradeDataLost, Object: s.Object, explainsAll: true, unfit: true,
			Message: "It was there before the upgrade, and " + s.Loss + ".",
			Hint:    "keep each CRD and its stored versions from release to release; mark one that leaves the templates with helm.sh/resource-policy: keep",
		}
		// A CRD takes its objects with it.
		if _, group, _ := strings.Cut(s.Object.Name, "."); s.Object.Kind == "CustomResourceDefinition" {
			f.about = []evidence.Ref{{Group: group}}
		} else {
			f.needs = []evidence.Ref{{Group: s.Object.Group}}
		}
		if s.Error != "" {
			// A conversion webhook may be restarting.
			f.Evidence, f.patience = []string{"error: " + s.Error}, certificatePatience
		}
		j.add(f)
	}
	for _, d := range j.Check.Drift {
		if slices.ContainsFunc(lost, func(s evidence.Survivor) bool { return s.Object == d.Object }) {
			continue
		}
		j.add(Finding{
			// A Job that has not run may be there to apply it.
			Warning: !j.Can(evidence.RunsPods) && slices.ContainsFunc(j.Latest().Documents, func(d evidence.Document) bool { return d.Kind == "Job" && !d.Test() }),
			Cause:   cause.CRDNotUpgraded, Object: d.Object, explainsAll: true, unfit: true, patience: 20 * time.Second,
			Message:  "The cluster lacks part of its new schema, so the new fields are dropped or refused.",
			Evidence: []string{"missing: " + some(d.Paths)},
			Hint:     "Helm never upgrades what is in crds/: template the CRD, or apply it from a pre-upgrade hook",
		}.in(j.document(d.Object)))
	}
}
