package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
)

// AsTest runs one of the project's own tests. The objects that appear meanwhile are the test's, and not the add-on's.
func (t *Trial) AsTest(ctx context.Context, test func() error) error {
	before, err := t.Cluster.Inventory(ctx)
	if err != nil {
		return err
	}
	known := map[evidence.Ref]bool{}
	for _, item := range before {
		known[item.Ref()] = true
	}
	t.Owners.change(func(o *Owners) { o.beforeTest = known })
	defer t.Owners.change(func(o *Owners) { o.beforeTest = nil })
	if err := errors.Join(test(), ctx.Err()); err != nil {
		return err
	}
	after, err := t.Cluster.Inventory(ctx)
	for _, item := range after {
		t.Owners.Of(item.Ref()) // which claims it for the test, if it is new
	}
	return err
}

// TestObstacle says why a chart's test cannot run on this cluster through no fault of its own, or returns "".
func (t *Trial) TestObstacle(ctx context.Context, test install.Document, namespace string) string {
	// A template that cannot be decoded is the API server's to refuse.
	template, _ := evidence.PodsOfObject(test.Object)
	if evidence.ForWindows(template.Spec) {
		return "its pod runs only on Windows"
	}
	if refusal := t.policyRefusal(ctx, template, namespace); refusal != "" {
		return "the namespace's policy refuses its pod: " + refusal
	}
	for _, ref := range test.Images {
		if why := t.unobtainable(ctx, ref); why != "" {
			return fmt.Sprintf("its image %s cannot be had: %s", ref, why)
		}
	}
	return ""
}

// unobtainable says why no registry can be asked for an image. One that a registry denies having is the test's mistake.
// An image that can be had is listed among the trial's.
func (t *Trial) unobtainable(ctx context.Context, ref string) string {
	if !t.Cluster.Can(spec.PullsFromMirror) || ref == t.Cluster.ProbeImage() {
		return ""
	}
	image := t.lookUpImage(ctx, t.Evidence(ctx), ref)
	switch {
	case image.Origin != evidence.FromNowhere:
		t.images.mu.Lock()
		defer t.images.mu.Unlock()
		t.images.add(image)
		return ""
	case !t.Cluster.Mirror.AsksRegistry(ref):
		return cmp.Or(image.Missing, image.Unreachable)
	}
	return image.Unreachable
}

// byPolicy matches the refusals of the API server's own policies. A webhook may be the add-on's.
var byPolicy = regexp.MustCompile(`violates PodSecurity|(failed|exceeded) quota|ValidatingAdmissionPolicy|usage per (Container|Pod)`)

// policyRefusal tries a pod, as a dry run, where the scenario or the cluster's owner may have set a policy.
func (t *Trial) policyRefusal(ctx context.Context, template corev1.PodTemplateSpec, namespace string) string {
	applies := slices.ContainsFunc(t.Cell.Scenario.Steps, func(s spec.Step) bool { return s.Apply != nil })
	if !applies && t.Cluster.Can(spec.Disposable) {
		return ""
	}
	template.ObjectMeta = metav1.ObjectMeta{Labels: template.Labels, Annotations: template.Annotations}
	template.Spec.ServiceAccountName = ""
	template.Spec.DeprecatedServiceAccount = ""                                  // Helm may have yet to create it
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&template) // every template has that form
	pods, _ := t.Cluster.Served.Preferred("", "Pod")
	pod := NewObject(pods, namespace, evidence.ProbePrefix+"-test", content)
	err := t.Objects.DryRun(ctx, pod, admissionv1.Create)
	if err == nil || !byPolicy.MatchString(err.Error()) {
		return ""
	}
	return strings.TrimPrefix(err.Error(), fmt.Sprintf("pods %q is forbidden: ", pod.GetName()))
}
