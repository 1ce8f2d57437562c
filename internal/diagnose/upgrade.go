package diagnose

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// lostData finds objects that an upgrade deleted or damaged.
func lostData(j *judgement) {
	if j.Latest().Failed() {
		return
	}
	lost := slices.DeleteFunc(slices.Clone(j.Check.Survivors), func(s evidence.Survivor) bool { return s.Loss == "" })
	for _, s := range lost {
		f := Finding{
			Cause: cause.UpgradeDataLost, Object: s.Object, explainsAll: true, unfit: true,
			Message: "It was there before the upgrade, and " + s.Loss + ".",
			Hint: "keep each CRD and its stored versions from release to release; " +
				"mark one that leaves the templates with helm.sh/resource-policy: keep",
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
}
