package diagnose

import (
	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// withoutPods finds, where there is only an API server, what the other rules would learn from pods and calls to them.
func withoutPods(j *judgement) {
	if j.Can(spec.RunsPods) || j.Latest().Running() || j.Latest().Failed() {
		return
	}
	for _, r := range j.Check.Requests {
		if f, known := j.podsRefused(r.Object, r.Error); r.Purpose == evidence.ForOwnPod && known {
			j.add(f)
		}
	}
	// A program may create an absent Service later, so only a Service in the wrong namespace is reported.
	stray := func(object, service evidence.Ref) {
		if f := j.misdirected(Finding{Object: object}.in(j.document(object)), service, j.Now); f.Cause == cause.HardcodedName {
			j.add(f)
		}
	}
	for _, w := range j.Webhooks {
		stray(w.Config, w.Service)
	}
	for _, s := range j.APIServices {
		stray(s.Ref, s.Service)
	}
}
