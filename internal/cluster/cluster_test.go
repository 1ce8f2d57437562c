package cluster

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestWhatChangesTheBaseline(t *testing.T) {
	item := func(kind, version string, generation int64) Inventory {
		return Inventory{"uid": {Kind: kind, ObjectMeta: metav1.ObjectMeta{Name: "x", ResourceVersion: version, Generation: generation}}}
	}
	for name, c := range map[string]struct {
		was, is Inventory
		changed bool
	}{
		"a ConfigMap was edited":        {item("ConfigMap", "1", 0), item("ConfigMap", "2", 0), true},
		"a Deployment was edited":       {item("Deployment", "1", 1), item("Deployment", "2", 2), true},
		"an object is gone":             {item("Lease", "1", 0), Inventory{}, true},
		"a Deployment has a new status": {item("Deployment", "1", 1), item("Deployment", "2", 1), false},
		"a Lease was renewed":           {item("Lease", "1", 0), item("Lease", "2", 0), false},
	} {
		if err := (baseline{objects: c.was}).compare(c.is); (err != nil) != c.changed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// A recorder asks for the error under a lock that its listener takes too.
func TestAuditErrorDoesNotWaitForAListener(t *testing.T) {
	var log AuditLog
	var lines []string
	stop := log.Audit(func(line []byte) { lines = append(lines, fmt.Sprint(string(line), " ", log.AuditError())) })
	log.FollowAudit(strings.NewReader("one\n"))
	stop()
	log.FollowAudit(strings.NewReader("two\n"))
	if !slices.Equal(lines, []string{"one <nil>"}) || log.AuditError() == nil {
		t.Errorf("the listener got %q, and the log ended with %v", lines, log.AuditError())
	}
}

func TestWebhookCallsAddUpEachWebhooksSamples(t *testing.T) {
	const metrics = `# TYPE apiserver_admission_webhook_admission_duration_seconds histogram
apiserver_admission_webhook_admission_duration_seconds_sum{name="a.test",type="admit"} 100
` + webhookMetric + `{name="a.test",operation="CREATE",type="admit"} 2
` + webhookMetric + `{type="admit",operation="UPDATE",name="a.test"} 1e+01
` + webhookMetric + `{name="a.test",type="validating"} 1
`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, metrics) }))
	defer server.Close()
	c := &Cluster{Capabilities: spec.Capabilities{spec.Disposable}}
	if err := c.Connect(&rest.Config{Host: server.URL}); err != nil {
		t.Fatal(err)
	}
	calls, err := c.WebhookCalls(t.Context())
	if want := (map[Webhook]float64{{"a.test", true}: 12, {"a.test", false}: 1}); err != nil || !maps.Equal(calls, want) {
		t.Errorf("got %v, %v", calls, err)
	}
}
