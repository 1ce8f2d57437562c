package diagnose

import (
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// lostData finds objects that an upgrade deleted or damaged.
func lostData(j *judgement) {
	if j.Latest().Failed() {
		return
	}
	for _, s := range j.Check.Survivors {
		if loss(s) == "" {
			continue
		}
		f := Finding{
			Cause: cause.UpgradeDataLost, Object: s.Object, explainsAll: true, unfit: true,
			Message: "It was there before the upgrade, and " + loss(s) + ".",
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

// loss says what has become of an object, unless it is whole.
func loss(s evidence.Survivor) string {
	switch {
	case s.Error != "":
		return "can no longer be read"
	case s.Gone:
		return "the upgrade deleted it"
	case len(s.Missing) > 0:
		return "has lost " + some(s.Missing)
	}
	return ""
}
