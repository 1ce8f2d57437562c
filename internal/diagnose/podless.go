package diagnose

import (
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// withoutPods finds, where there is only an API server, the refusals that a controller would meet when it makes pods.
func withoutPods(j *judgement) {
	if j.Can(spec.RunsPods) || j.Latest().Running() || j.Latest().Failed() {
		return
	}
	for _, r := range j.Check.Requests {
		if f, known := j.podsRefused(r.Object, r.Error); r.Purpose == evidence.ForOwnPod && known {
			j.add(f)
		}
	}
}
