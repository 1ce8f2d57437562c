package step

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// ErrNeedsPods marks a step whose outcome depends on programs that a podless cluster does not run.
var ErrNeedsPods = errors.New("need running pods")

func (a *Actor) admits(step spec.Step) error {
	if a.cluster.Podless && (step.Uninstall != nil || step.Inject != "" && step.Inject != spec.AdmissionDown) {
		return ErrNeedsPods
	}
	return nil
}

var podlessGaps = map[spec.Check]string{
	spec.CheckReady:       "readiness, images, calls to the API",
	spec.CheckStable:      "crashloops",
	spec.CheckObjects:     "expected objects",
	spec.CheckSmoke:       "the smoke workload",
	spec.CheckUnrelated:   "an unrelated pod",
	spec.CheckWebhooks:    "webhooks' answers",
	spec.CheckAPIServices: "APIServices' answers",
	spec.CheckEveryday:    "everyday objects while a webhook may be up",
	spec.CheckRemoved:     "what an uninstall leaves",
}

// needsPods notes a check that was left out.
func (a *Actor) needsPods(gap string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Contains(a.gaps, gap) {
		a.gaps = append(a.gaps, gap)
	}
}

// withoutPods cuts an expect step down to what an API server alone can show, and lists the rest.
func (a *Actor) withoutPods(ctx context.Context, step spec.Expect) spec.Expect {
	e := a.Evidence(ctx)
	var left spec.Expect
	for _, check := range step.Checks {
		switch gap := podlessGaps[check]; {
		case check == spec.CheckEveryday && e.During(e.Now, spec.AdmissionDown):
			a.needsPods("everyday pods")
			fallthrough
		case gap == "":
			left.Checks = append(left.Checks, check)
		default:
			a.needsPods(gap)
		}
	}
	if len(step.Objects)+len(step.Accepted)+len(step.Refused) > 0 {
		a.needsPods("the scenario's own objects and requests")
	}
	return left
}

// exposeWebhooks is admission-down where no pod was ever up: the API server only has to start calling.
func (a *Actor) exposeWebhooks(ctx context.Context, e *evidence.Evidence) error {
	_, workloads, err := servers(e)
	if err != nil {
		return fmt.Errorf("%w: the package holds no webhook that it serves, and its programs may register one", ErrNeedsPods)
	}
	a.needsPods("webhooks that are registered at run time")
	a.begin(spec.AdmissionDown, "no pod of "+names(refs(workloads))+" runs", refs(workloads))
	a.healer[spec.AdmissionDown] = func(context.Context) (string, error) { return "", nil }
	return a.cluster.CallWebhooks(ctx, true)
}

// tryOwnPods sends, as dry runs, the pods that controllers would make. During the outage only those that would end it matter.
func (c *Checker) tryOwnPods(ctx context.Context, e *evidence.Evidence) {
	outage := e.During(e.Now, spec.AdmissionDown)
	if e.Latest().Withheld != "" || !outage && c.cluster.CallsWebhooks() {
		return
	}
	for i, d := range c.render.Documents {
		workload := e.Latest().Documents[i].Ref
		if len(d.Images) == 0 || d.Test() || d.Kind == "Pod" || outage && !slices.Contains(e.Faults[len(e.Faults)-1].Targets, workload) {
			continue
		}
		path := []string{"spec", "template"}
		if d.Kind == "CronJob" {
			path = []string{"spec", "jobTemplate", "spec", "template"}
		}
		template, found, _ := unstructured.NestedMap(d.Object.Object, path...)
		if !found {
			continue
		}
		pod := object{&unstructured.Unstructured{Object: template}, e.Served.Versions("", "Pod")[0]}
		pod.SetAPIVersion("v1")
		pod.SetKind("Pod")
		pod.SetName(c.name)
		pod.SetNamespace(workload.Namespace)
		request := evidence.Request{Purpose: evidence.ForOwnPod, Object: workload}
		// A template need not be a valid pod: a StatefulSet adds volumes, and a workload itself was validated.
		if refusal := c.send(ctx, pod, admissionv1.Create, true); !strings.Contains(refusal, "is invalid") {
			request.Error = refusal
		}
		c.note("own "+workload.String(), request)
	}
}

// Disarm removes the webhooks and APIServices of a prerequisite on a podless cluster, where they would stand in the way
// of what needs it.
func (a *Actor) Disarm(ctx context.Context) error {
	e := a.Evidence(ctx)
	var doomed []evidence.Ref
	for _, w := range e.Webhooks {
		doomed = append(doomed, w.Config)
	}
	for _, s := range e.APIServices {
		doomed = append(doomed, s.Ref)
	}
	for _, ref := range slices.Compact(doomed) {
		client := a.cluster.Dynamic.Resource(e.Served.Versions(ref.Group, ref.Kind)[0].GVR())
		var err error
		if extends(ref) {
			err = client.Delete(ctx, ref.Name, metav1.DeleteOptions{})
		} else {
			_, err = client.Patch(ctx, ref.Name, types.MergePatchType, []byte(`{"spec":{"conversion":null}}`), metav1.PatchOptions{})
		}
		if err != nil {
			return fmt.Errorf("disarm %s: %w", ref, err)
		}
	}
	return nil
}
