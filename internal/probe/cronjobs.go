package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/trial"
)

func hasNoCronJob(e *evidence.Evidence) bool {
	return !slices.ContainsFunc(e.Workloads, func(w evidence.Workload) bool { return w.Kind == "CronJob" })
}

// startCronJobs starts each CronJob of the release under test once, as `kubectl create job --from` does.
// One that is suspended is left alone, since its owner has turned it off.
// See https://github.com/kubernetes/kubectl/blob/v0.37.2/pkg/cmd/create/create_job.go
func (c *Check) startCronJobs(ctx context.Context, e *evidence.Evidence) error {
	for _, w := range e.Workloads {
		started := c.prober.cronRuns[w.Ref] == len(e.Operations)
		if w.Kind != "CronJob" || w.Idle || started || e.Addon.NotUnderTest {
			continue
		}
		c.prober.cronRuns[w.Ref] = len(e.Operations)
		job, err := c.jobFrom(ctx, e, w.Ref)
		if err == nil {
			err = c.trial.Objects.Create(ctx, job)
		}
		run := evidence.CronRun{CronJob: w.Ref, Error: message(err), Since: time.Now()}
		if err == nil {
			run.Job = job.Ref()
			c.created = append(c.created, job)
		}
		c.facts.CronRuns = append(slices.Clip(c.facts.CronRuns), run)
	}
	return nil
}

func (c *Check) jobFrom(ctx context.Context, e *evidence.Evidence, ref evidence.Ref) (trial.Object, error) {
	jobs, err := c.trial.Objects.Resource(e, "batch/v1", "Job")
	if err != nil {
		return trial.Object{}, err
	}
	cronJobs, _ := e.Served.Preferred(ref.Group, ref.Kind)
	found, err := c.trial.Objects.Get(ctx, cronJobs, ref)
	if len(found) == 0 {
		return trial.Object{}, cmp.Or(err, errors.New("the CronJob is gone"))
	}
	template, _, err := unstructured.NestedMap(found[0].Object, "spec", "jobTemplate")
	job := trial.NewObject(jobs, ref.Namespace, fmt.Sprintf("%s-run-%d", c.name, len(c.facts.CronRuns)), template)
	job.SetAnnotations(labels.Merge(job.GetAnnotations(), labels.Set{"cronjob.kubernetes.io/instantiate": "manual"}))
	job.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(&found[0], found[0].GroupVersionKind())})
	return job, err
}
