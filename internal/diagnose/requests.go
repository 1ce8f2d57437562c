package diagnose

import (
	"fmt"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

const requestPatience = 30 * time.Second

// requests finds requests that were refused and should not have been, and the reverse.
func requests(j *judgement) {
	for _, r := range j.Check.Requests {
		f := Finding{
			Cause: cause.ExpectationUnmet, Object: r.Object, patience: requestPatience, since: r.Since, nonspecific: true,
			Message: "The API server should accept it, and refuses it.", Evidence: []Line{{"error", r.Error}},
			Hint: "read the refusal, and fix the add-on or the object",
		}
		// A quota or a policy takes a moment to reach admission.
		f.healsWithoutPods = r.Purpose == evidence.ForAccepted || r.Purpose == evidence.ForRefused
		switch {
		case r.Purpose == evidence.ForRefused:
			j.expectedRefusal(f, r)
		case r.Error == "" || r.Purpose == evidence.ForOwnPod:
		case r.Purpose == evidence.ForApplied:
			// The steps after it would run without what the scenario meant to set up.
			f.patience = 0
			f.lacksProof = true
			j.add(f)
		case r.Purpose == evidence.ForSmoke:
			f.lacksProof = true
			j.add(f)
		default:
			j.unexpectedRefusal(f, r)
		}
	}
}

// expectedRefusal judges a request that the scenario wants refused.
func (j *judgement) expectedRefusal(f Finding, r evidence.Request) {
	_, down := j.webhookIn(r.Error)
	switch {
	case r.Error == "":
		f.Message = "The API server should refuse it, and accepts it."
		f.Evidence = nil
		f.Hint = "check that the webhook or policy matches the object"
	case !strings.Contains(r.Error, r.Want):
		f.Message = fmt.Sprintf("It is refused, but not with %q.", r.Want)
	case down && r.Want == "":
		f.Message = "It is refused only because a webhook could not be called."
	default:
		return
	}
	j.add(f)
}

// unexpectedRefusal judges an everyday request, or one that the scenario wants accepted.
func (j *judgement) unexpectedRefusal(f Finding, r evidence.Request) {
	_, byWebhook := j.blockageIn(r.Error)
	// The rule "blocked" reports what webhooks refuse. An everyday dry run only tests whether a webhook is in the way.
	if r.Purpose == evidence.ForEveryday && (byWebhook || r.DryRun) {
		return
	}
	if refusal, _ := j.refused(r.Object, r.Error); refusal.Cause == cause.PolicyRejected {
		f.Cause = refusal.Cause
		f.Message = "A policy refuses this object, which is not the add-on's."
		f.Hint = "limit the add-on's policies to its own objects"
	}
	j.add(f)
}
