package record

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/redact"
)

// offline is a recorder that is fed by the test and not by watches.
type offline struct {
	*Recorder
	t *testing.T
}

func newOffline(t *testing.T) offline {
	store, err := images.Open(images.Options{CacheDir: t.TempDir(), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	r := newRecorder(t.Context(), &cluster.Cluster{Mirror: store.Mirror()}, &redact.Redactor{})
	r.claim = func(evidence.Ref) evidence.Role { return evidence.RoleAddon }
	r.started = time.Time{}
	return offline{t: t, Recorder: r}
}

func (r offline) feed(text string, args ...any) {
	r.t.Helper()
	var u unstructured.Unstructured
	if err := utilyaml.Unmarshal(fmt.Appendf(nil, text, args...), &u.Object); err != nil {
		r.t.Fatal(err)
	}
	if err := r.see(&u, false); err != nil {
		r.t.Fatal(err)
	}
}

func (r offline) evidence() *evidence.Evidence {
	var e evidence.Evidence
	r.Fill(&e)
	return &e
}

const pod = `{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: ns, uid: p %s},
  spec: {restartPolicy: Always, serviceAccountName: sa, containers: [{name: c}]}, status: {containerStatuses: [{name: c, %s}]}}`

func TestExitsAreCountedOnce(t *testing.T) {
	r := newOffline(t)
	ended := func(code int) string { return fmt.Sprintf("{terminated: {exitCode: %d}}", code) }
	for _, step := range []struct {
		metadata, status string
		want             string
	}{
		{"", "restartCount: 0, state: {running: {}}", ""},
		{"", "restartCount: 0, state: " + ended(1), "1"},
		{"", "restartCount: 1, state: {running: {}}, lastState: " + ended(1), "1"},
		{"", "restartCount: 1, state: " + ended(2) + ", lastState: " + ended(1), "1 2"},
		{"", "restartCount: 1, state: {waiting: {reason: CrashLoopBackOff}}, lastState: " + ended(2), "1 2"},
		// The kubelet need not report each run.
		{"", "restartCount: 4, state: {running: {}}, lastState: " + ended(4), "1 2 4 4"},
		// To be stopped with its pod is no exit.
		{`, deletionTimestamp: "2026-01-01T00:00:00Z"`, "restartCount: 4, state: " + ended(137), "1 2 4 4"},
	} {
		r.feed(pod, step.metadata, step.status)
		var codes []string
		for _, exit := range r.evidence().Pods[0].Containers[0].Exits {
			codes = append(codes, fmt.Sprint(exit.Code))
		}
		if got := strings.Join(codes, " "); got != step.want {
			t.Errorf("after %s the exits are %q, want %q", step.status, got, step.want)
		}
	}
}

func TestARunningJobIsNotReady(t *testing.T) {
	for status, want := range map[string][2]bool{
		`{active: 1, startTime: "2026-01-01T00:00:00Z"}`:   {false, false},
		`{conditions: [{type: Complete, status: "True"}]}`: {true, false},
		`{conditions: [{type: Failed, status: "True"}]}`:   {false, true},
	} {
		r := newOffline(t)
		r.feed(`{apiVersion: batch/v1, kind: Job, metadata: {name: j, uid: j}, status: %s}`, status)
		if w := r.evidence().Workloads[0]; [2]bool{w.Ready, w.Failed} != want {
			t.Errorf("with %s: ready and failed are %t and %t, want %v", status, w.Ready, w.Failed, want)
		}
	}
}

func TestSecretsAreLearntAndNotKept(t *testing.T) {
	r := newOffline(t)
	r.feed(`{apiVersion: v1, kind: Secret, metadata: {name: s, uid: s}, data: {password: Y2FuYXJ5}}`)
	if got := r.redactor.Text("is canary"); got != "is [redacted]" || len(r.objects) != 0 {
		t.Errorf("the text is %q, and %d objects are kept", got, len(r.objects))
	}
}

func TestAudit(t *testing.T) {
	r := newOffline(t)
	r.feed(pod, "", "restartCount: 0")
	call := func(account, verb, group, version, resource string, code int, more string) {
		r.auditLine(fmt.Appendf(nil, `{"verb": %q, "user": {"username": "system:serviceaccount:ns:%s"}, "objectRef": {"apiGroup": %q, "apiVersion": %q, "resource": %q},
			"responseStatus": {"code": %d} %s}`, verb, account, group, version, resource, code, more))
	}
	const forbid = `, "annotations": {"authorization.k8s.io/decision": "forbid"}`
	call("sa", "create", "extensions", "v1beta1", "ingresses", 404, "")
	call("sa", "create", "networking.k8s.io", "v1", "ingresses", 201, "")
	call("sa", "list", "", "v1", "nodes", 403, forbid)
	call("sa", "list", "", "v1", "nodes", 403, forbid)
	call("sa", "list", "", "v1", "pods", 403, forbid)
	call("sa", "list", "", "v1", "pods", 200, "")
	call("sa", "create", "", "v1", "pods", 403, "") // admission, not authorization
	call("sa", "list", "policy", "v1beta1", "poddisruptionbudgets", 200, `, "annotations": {"k8s.io/deprecated": "true", "k8s.io/removed-release": "1.25"}`)
	call("stranger", "list", "", "v1", "secrets", 403, forbid)
	r.auditLine([]byte(`{"verb": "get", "user": {"username": "system:serviceaccount:ns:sa"}, "requestURI": "/apis/absent/v1", "responseStatus": {"code": 404}}`))

	got := map[string]string{}
	for _, c := range r.evidence().Calls {
		got[c.Verb+" "+c.Resource] = fmt.Sprintf("%d×%d succeeded=%t %s", c.Count, c.Code, c.Succeeded, c.RemovedIn)
	}
	want := map[string]string{
		"create ingresses":          "1×404 succeeded=true ",
		"get ":                      "1×404 succeeded=false ",
		"list nodes":                "2×403 succeeded=false ",
		"list pods":                 "1×403 succeeded=true ",
		"list poddisruptionbudgets": "1×200 succeeded=false 1.25",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestThePausesBetweenLooksAtAnAbsentAPI(t *testing.T) {
	r := newOffline(t)
	r.feed(pod, "", "restartCount: 0")
	// Several threads look, and not at the same moment.
	for _, second := range []string{"00.36", "00.37", "01.37", "01.38", "01.90", "02.95", "04.95", "05.50", "06.00", "10.03", "10.50"} {
		r.auditLine(fmt.Appendf(nil, `{"verb": "get", "user": {"username": "system:serviceaccount:ns:sa"}, "requestURI": "/apis/absent/v1",
			"responseStatus": {"code": 404}, "requestReceivedTimestamp": "2026-01-01T00:00:%sZ"}`, second))
	}
	if diff := cmp.Diff([]float64{1, 2, 4}, r.evidence().Calls[0].Pauses); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestExcerpt(t *testing.T) {
	for log, want := range map[string]string{
		"a\nb\nc\npanic: no queue\ngoroutine 1\nmain.main()\n": "b c panic: no queue",
		"a\nE0101 denied\nb\nc\nd\ne\n":                        "E0101 denied c d e",
		"only\n":                                               "only",
	} {
		if got := strings.Join(excerpt(log), " "); got != want {
			t.Errorf("excerpt(%q) = %q, want %q", log, got, want)
		}
	}
}
