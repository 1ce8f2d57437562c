package probe

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestEverydayTakesAPodThroughItsLife(t *testing.T) {
	api := &fakeAPI{down: "/binding"}
	c, e := checkOn(t, api, spec.CheckEveryday, "*/*")
	e.Addon.Intercepts = []string{"Pod"}
	e.Faults = []evidence.Fault{{Kind: spec.AdmissionDown, Start: e.Now}}
	if err := c.createEveryday(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	want := []string{"POST /api/v1/namespaces/own/pods", "POST /api/v1/namespaces/own/pods/" + c.name + "-pod/binding"}
	for _, namespace := range []string{cluster.UnrelatedNamespace, "kube-system"} {
		pod := "/api/v1/namespaces/" + namespace + "/pods/" + c.name + "-pod"
		want = append(want, "POST /apis/apps/v1/namespaces/"+namespace+"/replicasets",
			"POST "+pod+"/binding", "PATCH "+pod+"/status", "PATCH "+pod, "POST "+pod+"/eviction", "DELETE "+pod)
	}
	slices.Sort(want)
	if diff := cmp.Diff(want, api.dryWrites()); diff != "" {
		t.Errorf("the dry runs (-want +got):\n%s", diff)
	}
	for _, r := range c.requests {
		if refused := r.Error != ""; refused != (r.Subresource == "binding") {
			t.Errorf("%s of %s %s: the error is %q", r.Operation, r.Object, r.Subresource, r.Error)
		}
	}
	if len(c.facts.Runs) != 4 {
		t.Errorf("a pod and a Deployment in two namespaces ask for %d runs", len(c.facts.Runs))
	}
}

func TestEverydaySendsNoDryRunThatNoWebhookSees(t *testing.T) {
	api := new(fakeAPI)
	c, e := checkOn(t, api, spec.CheckRemoved, "queues")
	if err := c.createEveryday(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	if dry := api.dryWrites(); len(dry) > 0 || len(c.created) != 5 || len(c.facts.Runs) > 0 {
		t.Errorf("it made the dry runs %q, %d objects and %d runs", dry, len(c.created), len(c.facts.Runs))
	}
}
