package diagnose

import (
	"fmt"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/spec"
)

// apiServices finds aggregated APIs that nothing serves, while the add-on is installed or after it is gone.
func apiServices(j *judgement) {
	removed := j.Check.Has(spec.CheckRemoved)
	for _, s := range j.APIServices {
		answer, tried := j.answer(s.String(), s.Service)
		if !tried || s.Available && answer.OK() {
			continue
		}
		f := Finding{
			Cause: cause.APIServiceUnavailable, Object: s.Ref, about: j.backends(s.Service), unfit: true, patience: certificatePatience,
			Message: fmt.Sprintf("Nothing answers for %s.", s.APIVersion),
			Details: []string{s.APIVersion},
			Hint:    "check its Service, port and certificate; register it only where its server is enabled, and remove it with the add-on",
		}.in(j.document(s.Ref))
		if !s.Available {
			f.Evidence = append(f.Evidence, Line{"status", s.Message})
		}
		if answer.Error != "" {
			f.Evidence = append(f.Evidence, Line{"error", answer.Error})
		}
		if removed {
			f.patience = 20 * time.Second
		}
		f = j.misdirected(f, s.Service, s.Created)
		f.Message += " That breaks discovery for every client, and holds deleted namespaces in Terminating."
		j.add(f)
	}
}
