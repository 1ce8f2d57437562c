package diagnose

import (
	"fmt"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// claimPatience is how long a provisioner has to bind a claim.
const claimPatience = 20 * time.Second

// claims finds PersistentVolumeClaims that nothing will bind. A pod that needs one is reported as unschedulable too.
func claims(j *judgement) {
	for _, claim := range j.Claims {
		last := j.lastEvent(claim.Ref, func(evidence.Event) bool { return true })
		switch {
		case claim.Bound, last.Reason == "WaitForFirstConsumer", last.Reason == "WaitForPodScheduled":
		case j.Now.Sub(claim.Created) < claimPatience:
			j.wait(claim.String() + " has to be bound")
		case last.Reason != "":
			j.add(Finding{
				Cause: cause.MissingPrerequisite, Warning: true, Object: claim.Ref,
				Message:  "Nothing in the cluster provides a volume for it, so it stays Pending.",
				Evidence: []Line{{"event", fmt.Sprintf("%s: %s", last.Reason, last.Message)}},
				Hint:     "leave storageClassName to the cluster's default, or list what provides that class under requires",
			}.in(j.document(claim.Ref)))
		}
	}
}

// unsharedVolume finds a claim for a volume that several nodes share, where the cluster's provisioner makes none.
// That of the official node images says "NodePath only supports ReadWriteOnce".
func (j *judgement) unsharedVolume() string {
	for _, claim := range j.Claims {
		for _, e := range j.Events {
			if !claim.Bound && e.Object == claim.Ref && e.Reason == "ProvisioningFailed" && strings.Contains(e.Message, "ReadWriteOnce") {
				return fmt.Sprintf("the cluster has no ReadWriteMany or ReadOnlyMany volumes, and %s asks for one (%s); "+
					"set ReadWriteOnce in the values, or list a provisioner of such volumes under requires", claim.Ref, e.Message)
			}
		}
	}
	return ""
}
