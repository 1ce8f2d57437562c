package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// longestCronRun is how long a step waits for a run of a CronJob.
const longestCronRun = time.Minute

// cronRuns finds CronJobs whose run fails. That is a warning, because out of its schedule a run may lack what it needs.
func cronRuns(j *judgement) {
	for _, run := range j.Check.CronRuns {
		if i := slices.IndexFunc(j.Workloads, func(w evidence.Workload) bool { return w.Ref == run.CronJob }); i >= 0 {
			j.judgeCronRun(run, j.Workloads[i])
		}
	}
}

func (j *judgement) judgeCronRun(run evidence.CronRun, cronJob evidence.Workload) {
	job, _ := lists.Find(cronJob.Runs, func(w evidence.Workload) bool { return w.Ref == run.Job })
	pods := lists.Filter(j.Pods, func(p evidence.Pod) bool { return p.Owner == run.CronJob })
	refusal, refused := j.podsRefused(run.CronJob, cronJob.Refusal)
	overdue := j.Now.Sub(run.Since) > longestCronRun

	f := Finding{Cause: cause.NotReady, Warning: true, Object: run.CronJob}.in(j.document(run.CronJob))
	f.Hint = "fix what the evidence shows, or give the run what it needs in the add-on's values"
	switch {
	case run.Error != "":
		f.Message = "A Job made from it is refused."
		f.Evidence = []Line{{"error", run.Error}}
	case job.Ready:
		return
	case refused && refusal.Cause == cause.PolicyRejected:
		f = refusal // its scheduled runs would fare no better
	case job.Failed || overdue && !atWork(pods):
		f.Message = "It was started once, and that run did not succeed."
		if len(pods) > 0 {
			f.Evidence = state(slices.MaxFunc(pods, func(a, b evidence.Pod) int { return a.Created.Compare(b.Created) }))
		}
		f.Evidence = append(f.Evidence, j.events(run.CronJob)...)
	case overdue:
		j.skip(fmt.Sprintf("the end of a run of %s: it was still running after %s", run.CronJob, longestCronRun))
		return
	default:
		j.wait(fmt.Sprintf("a run of %s has to end", run.CronJob))
		return
	}
	j.add(f)
}

// atWork reports whether some of the pods have run, and none has failed or restarted.
func atWork(pods []evidence.Pod) bool {
	failed := slices.ContainsFunc(pods, func(p evidence.Pod) bool {
		return p.Failed || slices.ContainsFunc(p.Containers, func(c evidence.Container) bool { return len(c.Exits) > 0 })
	})
	return !failed && slices.ContainsFunc(pods, func(p evidence.Pod) bool { return p.Ran })
}
