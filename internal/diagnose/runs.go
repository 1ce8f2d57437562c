package diagnose

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// runs finds pods that were asked for and are not created, not bound by the right scheduler, or not running.
func runs(j *judgement) {
	for _, run := range j.Check.Runs {
		var ran, others []evidence.Pod
		for _, p := range j.Pods {
			switch {
			case !asksFor(run, p):
			case p.Ran:
				ran = append(ran, p)
			case p.Live():
				others = append(others, p)
			}
		}
		f := Finding{Cause: cause.ExpectationUnmet, Object: run.Object, vague: true, patience: forever}
		// A pod that a check has just asked for needs time, also in a step where all else has to hold throughout.
		f.undecided = !j.Check.Hold.IsZero() && !j.expired()
		stranger := slices.IndexFunc(ran, func(p evidence.Pod) bool {
			return run.Scheduler != "" && (p.Scheduler != run.Scheduler || p.Preassigned)
		})
		switch {
		case stranger >= 0:
			f.Message = fmt.Sprintf("Its pod %s was not bound by %s.", ran[stranger].Name, run.Scheduler)
			f.Evidence, f.Hint, f.patience = []string{"scheduler: " + ran[stranger].Scheduler}, "set schedulerName in the workload, or mend the webhook that should", 0
		case len(ran) >= run.Pods:
			continue
		case len(others) == 0 && run.Purpose == evidence.ForEveryday && j.intercepted(evidence.Ref{Kind: "Pod", Namespace: run.Object.Namespace}):
			continue
		case len(others) == 0:
			f.Message, f.Hint = fmt.Sprintf("It should have %d pods that run, and has %d.", run.Pods, len(ran)), "find in the add-on's logs why it starts no more"
			f.Evidence = slices.Concat(j.events(run.Object), j.complaints(run.Object.Name))
			if w, ok := j.webhookIn(f.text()); ok && run.Purpose == evidence.ForEveryday && j.blamed(w) {
				continue // the refusal of a plain pod has said so
			}
		default:
			p := others[0]
			f.Cause, f.Message, f.Hint = cause.NotReady, fmt.Sprintf("Its pod %s does not run.", p.Name), "mend what the evidence shows"
			f.Evidence, f.about = slices.Concat(state(p), j.events(p.Owner)), []evidence.Ref{p.Owner}
			if p.Owner != p.Ref || run.Object.Kind == "Pod" {
				f.Object = p.Owner
			}
			if p.Node == "" {
				f = unbound(f, p)
			}
		}
		j.add(f)
	}
}

func asksFor(run evidence.Run, p evidence.Pod) bool {
	if run.Purpose == evidence.ForSmoke {
		return p.Role == evidence.RoleSmoke && p.Created.After(run.Since)
	}
	return p.Owner == run.Object
}

// blamed reports whether an everyday request has been refused because of a webhook.
func (j *judgement) blamed(w evidence.Webhook) bool {
	return slices.ContainsFunc(j.Check.Requests, func(r evidence.Request) bool {
		refuser, ok := j.webhookIn(r.Error)
		return ok && refuser.Key() == w.Key()
	})
}
