package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

const requestPatience = 30 * time.Second

// requests finds requests that were refused and should not have been, and the reverse.
func requests(j *judgement) {
	var blocked []evidence.Request
	for _, r := range j.Check.Requests {
		f := Finding{
			Cause: cause.ExpectationUnmet, Object: r.Object, patience: requestPatience, since: r.Since, nonspecific: true,
			Message: "The API server should accept it, and refuses it.", Evidence: []string{"error: " + r.Error},
			Hint: "read the refusal, and mend the add-on or the object",
		}
		_, down := j.webhookIn(r.Error)
		_, denied := j.named(deniedWebhook, r.Error)
		switch {
		case r.Purpose == evidence.ForOwnPod:
			continue
		case r.Purpose == evidence.ForRefused && r.Error == "":
			f.Message, f.Evidence, f.Hint = "The API server should refuse it, and accepts it.", nil, "check that the webhook or policy matches the object"
		case r.Purpose == evidence.ForRefused && !strings.Contains(r.Error, r.Want):
			f.Message = fmt.Sprintf("It is refused, but not with %q.", r.Want)
		case r.Purpose == evidence.ForRefused && !down || r.Error == "":
			continue
		case r.Purpose == evidence.ForRefused && r.Want != "":
			continue
		case r.Purpose == evidence.ForRefused:
			f.Message = "It is refused only because a webhook could not be called."
		case r.Purpose == evidence.ForApplied:
			f.patience = 0
		case r.Purpose == evidence.ForEveryday && (down || denied):
			if !down || !j.intercepted(r.Object) {
				blocked = append(blocked, r)
			}
			continue
		case r.Purpose != evidence.ForSmoke:
			if refusal, _ := j.refused(r.Object, r.Error); refusal.Cause == cause.PolicyRejected {
				f.Cause, f.Message, f.Hint = refusal.Cause, "A policy refuses this object, which is not the add-on's.", "limit the add-on's policies to its own objects"
			}
		}
		j.add(f)
	}
	j.blockedRequests(blocked)
}

// intercepted reports whether the add-on has declared that it refuses such an object during its outage.
func (j *judgement) intercepted(object evidence.Ref) bool {
	outage := j.During(j.Now, spec.AdmissionDown, spec.AdmissionUnreachable, evidence.PrerequisiteWithheld)
	return outage && slices.Contains(j.Addon.Intercepts, object.Kind) && object.Namespace != "kube-system" && object.Namespace != j.Addon.Namespace
}

// blockedRequests makes one finding of all the everyday requests that the add-on's webhooks refused.
func (j *judgement) blockedRequests(blocked []evidence.Request) {
	if len(blocked) == 0 {
		return
	}
	first, down := j.webhookIn(blocked[0].Error)
	if !down {
		first, _ = j.named(deniedWebhook, blocked[0].Error)
	}
	f := Finding{Cause: cause.WebhookBlocksUnrelated, Object: first.Config, patience: requestPatience, since: blocked[0].Since}.in(j.document(first.Config))
	var victims []string
	own := true
	for _, r := range blocked {
		own = own && r.Object.Namespace == j.Addon.Namespace && r.Object.Namespace != "kube-system"
		victims = append(victims, strings.TrimSuffix(r.Object.Kind+"s in "+r.Object.Namespace, " in "))
		for _, w := range j.Webhooks {
			// The API server stops at the first webhook that fails, so the others are found by their rules.
			rule, matches := w.Match(r)
			line := "webhook: " + describe(w, rule)
			if matches && (strings.Contains(r.Error, `"`+w.Name+`"`) || w.FailurePolicy == "Fail" && !w.Conditional) && !slices.Contains(f.Evidence, line) {
				f.Evidence = append(f.Evidence, line)
			}
		}
	}
	f.Evidence = append(f.Evidence, "error: "+blocked[0].Error)
	f.Message = fmt.Sprintf("While its webhook %s is down, %s are refused.", first.Name, some(victims))
	f.Hint = "narrow the webhook with a selector or matchConditions, or fail open; if it blocks by design, declare `intercepts`"
	switch {
	case first.Created.Before(j.removal()):
		f.Cause, f.Message = cause.StaleConfig, "It has outlived the add-on. "+f.Message
		f.Hint, f.patience = "ship the configuration with the release, or give it an owner that the uninstall deletes", 20*time.Second
	case j.During(j.Now, spec.AdmissionDown):
		if f.patience = 0; own {
			f.Cause, f.Hint = cause.WebhookBlocksItself, "exempt the add-on's own namespace with a namespaceSelector"
		}
	case !down:
		f.Message = fmt.Sprintf("Its webhook %s denies %s, which have nothing to do with the add-on.", first.Name, some(victims))
	case !j.withheld():
		f.needs = j.backends(first.Service)
	}
	j.add(f)
}

// heldByWebhook reports whether an unrelated workload has no pods because a webhook refuses them.
// That is either declared under `intercepts`, or reported for the request of a plain pod.
func (j *judgement) heldByWebhook(run evidence.Run, pending []evidence.Pod) bool {
	if run.Purpose != evidence.ForEveryday || len(pending) > 0 {
		return false
	}
	w, down := j.webhookQuoted(j.quotes(run.Object))
	reported := down && slices.ContainsFunc(j.Check.Requests, func(r evidence.Request) bool {
		refuser, ok := j.webhookIn(r.Error)
		return ok && refuser.Key() == w.Key()
	})
	return reported || j.intercepted(evidence.Ref{Kind: "Pod", Namespace: run.Object.Namespace})
}
