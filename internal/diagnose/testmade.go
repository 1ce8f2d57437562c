package diagnose

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// testMade speaks of the pods that a command of the user's has left running, and that do not work. They may be broken on purpose.
func testMade(j *judgement) {
	for _, p := range j.Pods {
		if p.Role != evidence.RoleTest || !p.Live() || p.Phase == "Succeeded" || j.isHook(p.Owner) {
			continue
		}
		exited := slices.ContainsFunc(p.Containers, func(c evidence.Container) bool {
			return len(c.Exits) > 0 && !c.Done && (c.Running.IsZero() || j.justStarted(c))
		})
		looping := slices.ContainsFunc(p.Containers, func(c evidence.Container) bool { return len(c.Exits) > 1 })
		switch {
		case exited && looping:
			j.add(Finding{
				Cause: cause.Crashloop, Warning: true, Object: p.Owner, Evidence: state(p),
				Message: "It was made while a test or a run step ran, and its pod keeps exiting.",
				Hint:    "fix what its log shows, or let the command delete what it has broken on purpose",
			})
		case exited || !p.Ready:
			j.skip(fmt.Sprintf("%s: it was made while a test or a run step ran, and has not come up", p.Owner))
		}
	}
}
