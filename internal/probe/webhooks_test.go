package probe

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestAWebhookGetsTheMostLifelikeDryRun(t *testing.T) {
	const list = "/apis/example.com/v1/queues"
	queue := map[string]string{list: `{"apiVersion": "example.com/v1", "kind": "QueueList",
		"items": [{"apiVersion": "example.com/v1", "kind": "Queue", "metadata": {"name": "first"}}]}`}
	pods := "POST /api/v1/namespaces/" + cluster.SmokeNamespace + "/pods"
	for name, test := range map[string]struct {
		api           *fakeAPI
		resources     []string
		want          string
		empty, failed bool
	}{
		"an ordinary object":      {api: &fakeAPI{}, resources: []string{"pods", "queues"}, want: pods},
		"one that is there":       {api: &fakeAPI{objects: queue}, resources: []string{"queues"}, want: "PUT " + list + "/first"},
		"an empty one":            {api: &fakeAPI{}, resources: []string{"queues"}, want: "POST " + list, empty: true},
		"the call does not reach": {api: &fakeAPI{down: "/pods"}, resources: []string{"pods"}, want: pods, failed: true},
	} {
		c, e := checkOn(t, test.api, spec.CheckWebhooks, test.resources...)
		if err := c.callWebhooks(t.Context(), e); err != nil {
			t.Fatal(err)
		}
		answer, _ := c.facts.Answer(e.Webhooks[0].Key())
		if got := test.api.dryWrites(); !slices.Equal(got, []string{test.want}) {
			t.Errorf("%s: it sent %q, want %q", name, got, test.want)
		}
		if answer.Calls != 1 || answer.DryRuns[0].Empty != test.empty || answer.OK() == test.failed {
			t.Errorf("%s: the answer is %+v", name, answer)
		}
	}
}

func TestAnAPIServiceIsAskedForItsDiscoveryDocument(t *testing.T) {
	c, e := checkOn(t, &fakeAPI{objects: map[string]string{"/apis/up/v1": "{}"}}, spec.CheckAPIServices)
	for _, group := range []string{"up", "down"} {
		e.APIServices = append(e.APIServices, evidence.APIService{Ref: evidence.Ref{Name: group}, APIVersion: group + "/v1"})
	}
	if err := c.callAPIServices(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	if answers := c.facts.Answers; len(answers) != 2 || !answers[0].OK() || answers[1].OK() {
		t.Errorf("the answers are %+v", answers)
	}
}
