package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// longestHandover is how long calls may still go to a pod that has stopped, while a Service's rules catch up with its successor.
const longestHandover = 3 * time.Second

// outages finds the requests that were refused during an upgrade, because a webhook could not be called.
func outages(j *judgement) {
	if j.Latest().Failed() {
		return
	}
	if j.Check.Rolling && !j.expired() {
		j.wait("the webhooks' old pods have to go")
	}
	for _, o := range j.Check.Outages {
		behind := j.backends(o.Webhook.Service)
		// A webhook that stays down is another rule's finding.
		explained := !o.Over && slices.ContainsFunc(j.Findings, func(f Finding) bool { return !f.Warning && overlap(f.about, behind) })
		switch {
		case explained:
		case !o.Over && !j.expired():
			j.wait(fmt.Sprintf("the webhook %s has to answer again", o.Webhook.Name))
		case noticeable(o):
			j.add(j.outage(o))
		}
	}
}

// noticeable leaves out the moment that any rolling update takes to hand over from one Ready pod to the next.
func noticeable(o evidence.Outage) bool {
	tolerated := longestHandover
	if badTLS.MatchString(o.Request.Error) {
		tolerated = time.Second
	}
	// One call that was on its way to the old pod may hang until the webhook's timeout.
	return o.Unserved > 1 || o.Count > 1 && o.Last.Sub(o.Request.Since) >= tolerated
}

func (j *judgement) outage(o evidence.Outage) Finding {
	w, b := o.Webhook, blockage{Request: o.Request, webhook: o.Webhook, down: true}
	rule, _ := w.Match(o.Request)
	what := victims([]blockage{b})[0]
	if o.Request.Purpose != evidence.ForEveryday {
		what = "the " + o.Request.Object.Kind + "s that are meant for it"
	}
	f := Finding{
		Cause: cause.UpgradeOutage, Object: w.Config, common: w.Service, Warning: o.Request.Purpose != evidence.ForEveryday,
		Message: fmt.Sprintf("During the upgrade its webhook %s could not be called for %s, and %s were refused.",
			w.Name, max(o.Last.Sub(o.Request.Since).Round(time.Second), time.Second), what),
		Evidence: []Line{{"webhook", describe(w, rule)}, {"error", o.Request.Error}},
		Details:  []string{w.Name},
		Hint:     "let the old pod serve for some seconds after it is told to stop, and let a new one be Ready only once its webhook answers",
	}.in(j.document(w.Config))
	switch {
	case badTLS.MatchString(o.Request.Error):
		f.Message += " Its certificate and its caBundle did not agree."
		f.Hint = "keep the CA and the caBundle across upgrades, or trust the old CA beside the new one until the old pods are gone"
		return f
	case o.Unserved > 1:
		f.Message += " No pod was Ready to serve it."
		f.Hint = "keep a pod serving until the next is Ready: a RollingUpdate with maxUnavailable: 0, or more replicas"
	}
	// The add-on has declared that these kinds are refused while it is down.
	f.Warning = f.Warning || slices.Contains(j.Addon.Intercepts, o.Request.Object.Kind) && !j.vital(b)
	return f
}
