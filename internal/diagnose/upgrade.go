package diagnose

import (
	"time"

	"github.com/seatrial/seatrial/internal/cause"
)

// upgraded finds objects that an upgrade lost, and CRDs that it left behind.
func upgraded(j *judgement) {
	if j.Latest().Failed() {
		return
	}
	for _, s := range j.Check.Survivors {
		if s.Loss == "" {
			continue
		}
		f := Finding{
			Cause: cause.UpgradeDataLost, Object: s.Object, wide: true, unfit: true,
			Message: "It was there before the upgrade, and " + s.Loss + ".",
			Hint:    "keep each CRD and its stored versions from release to release; mark one that leaves the templates with helm.sh/resource-policy: keep",
		}
		if s.Error != "" {
			// A conversion webhook may be restarting.
			f.Evidence, f.patience = []string{"error: " + s.Error}, certificatePatience
		}
		j.add(f)
	}
	for _, d := range j.Check.Drift {
		j.add(Finding{
			Cause: cause.CRDNotUpgraded, Object: d.Object, wide: true, unfit: true, patience: 20 * time.Second,
			Message:  "The cluster still has its old schema, so the new fields are dropped or refused.",
			Evidence: []string{"missing: " + some(d.Paths)},
			Hint:     "Helm never upgrades what is in crds/: template the CRD, or apply it from a pre-upgrade hook",
		}.in(j.document(d.Object)))
	}
}
