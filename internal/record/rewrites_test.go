package record

import (
	"fmt"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
)

func TestOnlyFastWritesToOneObjectAreRewrites(t *testing.T) {
	for name, c := range map[string]struct {
		resource, query string
		pause           time.Duration
		code, want      int
	}{
		"a loop":      {"widgets", "", 200 * time.Millisecond, 200, 1},
		"a heartbeat": {"widgets", "", time.Second, 200, 0},
		"a lease":     {"leases", "", 200 * time.Millisecond, 200, 0},
		"a dry run":   {"widgets", "?dryRun=All", 200 * time.Millisecond, 200, 0},
		"conflicts":   {"widgets", "", 200 * time.Millisecond, 409, 0},
	} {
		r := newOffline(t)
		for i := range 30 {
			r.auditLine(fmt.Appendf(nil, `{"verb": "update", "requestURI": "/a%s", "user": {"username": "system:serviceaccount:own:operator"},
				"objectRef": {"resource": %q, "name": "a"}, "responseStatus": {"code": %d}, "requestReceivedTimestamp": %q}`,
				c.query, c.resource, c.code, time.Unix(0, 0).Add(time.Duration(i)*c.pause).Format(time.RFC3339Nano)))
		}
		e := &evidence.Evidence{Now: time.Now(), Workloads: []evidence.Workload{{Ref: evidence.Ref{Namespace: "own"}, ServiceAccount: "operator"}}}
		if got := r.rewrites(e); len(got) != c.want {
			t.Errorf("%s gives %v", name, got)
		}
	}
}

func TestWhatAKindReports(t *testing.T) {
	for version, want := range map[string]evidence.Reporting{
		`schema: {openAPIV3Schema: {properties: {status: {type: object, properties: {phase: {type: string}}}}}}`:                             evidence.NoStatus,
		`subresources: {status: {}}, schema: {openAPIV3Schema: {properties: {status: {type: object}}}}`:                                      evidence.NoStatus,
		`subresources: {status: {}}, schema: {openAPIV3Schema: {properties: {status: {type: object, properties: {last: {type: string}}}}}}`:  evidence.OwnStatus,
		`subresources: {status: {}}, schema: {openAPIV3Schema: {properties: {status: {type: object, properties: {phase: {type: string}}}}}}`: evidence.UsualStatus,
	} {
		r := newOffline(t)
		r.feed(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com, uid: a}
spec: {group: example.com, names: {kind: Widget, plural: widgets}, versions: [{name: v0, served: true}, {name: v1, served: true, storage: true, %s}]}
status: {conditions: [{type: Established, status: "True"}]}`, version)
		if kinds := r.CustomKinds(); len(kinds) != 1 || kinds[0].Reporting != want || kinds[0].Resource.APIVersion != "example.com/v1" {
			t.Errorf("%s gives %+v", version, kinds)
		}
	}
}
