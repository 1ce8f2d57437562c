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
		j.judgeRun(run)
	}
}

func (j *judgement) judgeRun(run evidence.Run) {
	ran, pending := j.podsFor(run)
	f := Finding{Cause: cause.ExpectationUnmet, Object: run.Object, nonspecific: true, patience: forever}
	f.lacksProof = run.Purpose == evidence.ForSmoke
	// A pod that a check has just asked for needs time, also in a step where all else has to hold throughout.
	f.undecided = !j.Check.Hold.IsZero() && !j.expired()
	misbound := slices.IndexFunc(ran, func(p evidence.Pod) bool { return p.Scheduler != run.Scheduler || p.Preassigned })
	switch {
	case run.Scheduler != "" && misbound >= 0:
		f.Message = fmt.Sprintf("Its pod %s was not bound by %s.", ran[misbound].Name, run.Scheduler)
		f.Hint = "set schedulerName in the workload, or fix the webhook that should set it"
		f.Evidence = []Line{{"scheduler", ran[misbound].Scheduler}}
		f.patience = 0
	case len(ran) >= run.Pods, j.smokeFailed(run), j.heldByWebhook(run, pending):
		return
	case len(pending) == 0:
		f.Message = fmt.Sprintf("It should have %d pods that run, and has %d.", run.Pods, len(ran))
		f.Hint = "find in the add-on's logs why it starts no more"
		f.Evidence = slices.Concat(j.events(run.Object), j.logsMentioning(run.Object.Name))
	default:
		p := pending[0]
		f.Cause = cause.NotReady
		f.starting = true
		f.Message = fmt.Sprintf("Its pod %s does not run.", p.Name)
		f.Hint = "fix what the evidence shows"
		f.Evidence = slices.Concat(state(p), j.events(p.Owner))
		f.about = []evidence.Ref{p.Owner}
		if p.Owner != p.Ref || run.Object.Kind == "Pod" {
			f.Object = p.Owner
		}
		if p.Node == "" {
			f = unbound(f, p)
		}
	}
	j.add(f)
}

// podsFor lists the pods of a run that have run, and those that have yet to.
func (j *judgement) podsFor(run evidence.Run) (ran, pending []evidence.Pod) {
	for _, p := range j.Pods {
		switch {
		case !asksFor(run, p):
		case p.Ran:
			ran = append(ran, p)
		case p.Live() && !p.Failed:
			pending = append(pending, p)
		}
	}
	return ran, pending
}

func asksFor(run evidence.Run, p evidence.Pod) bool {
	if run.Purpose == evidence.ForSmoke {
		return p.Role == evidence.RoleSmoke && !p.Created.Before(run.Since)
	}
	return p.Owner == run.Object
}
