package step

import (
	"context"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// A smokeRun is how far one expect step has got with the smoke workload.
type smokeRun struct {
	begun bool
	// since is when the objects of the run before were gone.
	since time.Time
	asked bool
}

// smokeWorkload is the one for the release that is installed.
func (a *Actor) smokeWorkload() *spec.Smoke {
	if a.installed == a.subject.Previous {
		return a.subject.Cell.PreviousSmoke
	}
	return a.subject.Cell.Smoke
}

// runSmoke makes the smoke workload anew, because pods from before say nothing about the add-on as it is now.
func (c *Checker) runSmoke(ctx context.Context, e *evidence.Evidence) {
	smoke := c.smokeWorkload()
	if smoke == nil {
		return
	}
	c.smoking.begun = true
	if c.smoking.since.IsZero() {
		stuck, obstacle := c.clearSmoke(ctx)
		if obstacle == "" {
			// A controller that knows its objects by name would take the old pods for the new workload's.
			stuck, obstacle = lingering(e, func(p evidence.Pod) bool { return p.Controlled })
		}
		if obstacle != "" {
			c.check.Lookups = append(c.check.Lookups, evidence.Lookup{Object: stuck, Absent: true, Smoke: true, Found: true, Holds: true, State: obstacle})
			return
		}
		c.smoking.since = time.Now()
	}
	for len(c.smoke) < len(smoke.Objects) {
		key := fmt.Sprint("smoke ", len(c.smoke))
		if !c.due(key) {
			return
		}
		o, err := c.prepare(e, smoke.Objects[len(c.smoke)], cluster.SmokeNamespace)
		request := c.describe(ctx, o, admissionv1.Create, evidence.ForSmoke)
		if err != nil {
			request.Error = err.Error()
		} else {
			c.claims.claim(evidence.RoleSmoke, o.ref())
			request.Error = c.send(ctx, o, admissionv1.Create, false)
		}
		if c.note(key, request); request.Error != "" {
			return
		}
		c.smoke = append(c.smoke, o)
	}
	if !c.smoking.asked && smoke.Pods > 0 && len(c.smoke) > 0 {
		c.smoking.asked = true
		c.check.Runs = append(c.check.Runs, evidence.Run{
			Purpose: evidence.ForSmoke, Object: c.smoke[len(c.smoke)-1].ref(), Pods: smoke.Pods, Scheduler: smoke.Scheduler, Since: c.smoking.since,
		})
	}
	c.lookUp(ctx, e, smoke.Expect, cluster.SmokeNamespace, true)
}

// clearSmoke deletes the smoke objects, the last first, and stops at one that is not gone yet.
func (a *Actor) clearSmoke(ctx context.Context) (stuck evidence.Ref, obstacle string) {
	for _, o := range slices.Backward(a.smoke) {
		if obstacle := a.remove(ctx, o); obstacle != "" {
			return o.ref(), obstacle
		}
		a.smoke = a.smoke[:len(a.smoke)-1]
	}
	return evidence.Ref{}, ""
}

// lingering finds a pod of the smoke workload that is not gone yet, among those that count.
func lingering(e *evidence.Evidence, counts func(evidence.Pod) bool) (stuck evidence.Ref, obstacle string) {
	for _, p := range e.Pods {
		if p.Role == evidence.RoleSmoke && !p.Gone && counts(p) {
			return p.Ref, "it has outlived its workload"
		}
	}
	return evidence.Ref{}, ""
}

// deleteSmoke waits until the smoke workload and its pods are gone. It returns what would not go.
func (a *Actor) deleteSmoke(ctx context.Context) (problem string) {
	// What has not gone when the wait ends is in problem, whatever ended it.
	_, _ = a.await(ctx, func(e *evidence.Evidence) bool {
		stuck, obstacle := a.clearSmoke(ctx)
		if obstacle == "" {
			stuck, obstacle = lingering(e, func(evidence.Pod) bool { return true })
		}
		if problem = ""; obstacle != "" {
			problem = fmt.Sprintf("the smoke workload's %s cannot be deleted: %s", stuck, obstacle)
		}
		return problem == ""
	})
	return problem
}
