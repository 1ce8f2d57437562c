package diagnose

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// The parts of a small add-on: one Deployment, which serves a webhook through a Service.
var (
	server        = evidence.Ref{Group: "apps", Kind: "Deployment", Namespace: "own", Name: "server"}
	serverPod     = evidence.Ref{Kind: "Pod", Namespace: "own", Name: "server-1"}
	serverService = evidence.Ref{Kind: "Service", Namespace: "own", Name: "server"}
	guard         = evidence.Ref{Kind: "ValidatingWebhookConfiguration", Name: "guard"}
)

const (
	guardDown   = `Internal error occurred: failed calling webhook "guard.example.com": no endpoints available for service "server"`
	guardDenies = `admission webhook "guard.example.com" denied the request: no`
)

// healthy is that add-on on a cluster with nodes, ten minutes after its install and past the step's deadline.
func healthy() *evidence.Evidence {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	start, labels := now.Add(-10*time.Minute), map[string]string{"app": "server"}
	return &evidence.Evidence{
		Now: now, Minor: 34, Addon: evidence.Addon{Release: "mine", Namespace: "own", Chart: true},
		Capabilities: spec.Capabilities{spec.RunsPods, spec.NodeAccess, spec.AuditLog, spec.PullsFromMirror, spec.Disposable},
		Operations: []evidence.Operation{{
			Action: evidence.Install, Start: start, End: start,
			Documents: []evidence.Document{{Ref: server, APIVersion: "apps/v1", File: "templates/server.yaml", Images: []string{"server:1"}}},
		}},
		Check: evidence.Check{Start: start, Deadline: now.Add(-time.Minute)},
		Served: evidence.Served{
			{APIVersion: "apps/v1", Kind: "Deployment", Name: "deployments"}, {APIVersion: "batch/v1", Kind: "Job", Name: "jobs"},
			{APIVersion: "v1", Kind: "Secret", Name: "secrets"}, {APIVersion: "v1", Kind: "Pod", Name: "pods"},
		},
		Workloads: []evidence.Workload{{Ref: server, Ready: true, Replicas: 1, Labels: labels}},
		Pods: []evidence.Pod{{
			Ref: serverPod, Owner: server, Role: evidence.RoleAddon, Labels: labels, Node: "node", Phase: "Running", Ready: true, Ran: true,
			Created: start, Containers: []evidence.Container{{Name: "main", Image: "server:1", Running: start}},
		}},
		Services: []evidence.Service{{Ref: serverService, Selector: labels}},
		Webhooks: []evidence.Webhook{{
			Config: guard, Name: "guard.example.com", Created: start, Service: serverService, FailurePolicy: "Fail",
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{"*"},
				Rule:       admissionv1.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{"*/*"}},
			}},
		}},
	}
}

// A change alters the evidence of a scene.
type change = func(*evidence.Evidence)

// A scene is the healthy add-on with some changes, and what the judge should make of it.
type scene struct {
	changes []change
	allow   []spec.Exception
	// want is the outline of the findings.
	want string
	// says and avoids are looked for in the findings and in what was not exercised.
	says, avoids string
}

func with(changes ...change) []change { return changes }

func allowed(object string, causes ...string) []spec.Exception {
	return []spec.Exception{{Causes: causes, Object: object}}
}

func play(t *testing.T, scenes map[string]scene) {
	t.Helper()
	for name, s := range scenes {
		t.Run(name, func(t *testing.T) {
			e := healthy()
			for _, change := range s.changes {
				change(e)
			}
			result := Judge(e, s.allow)
			said := strings.Join(result.NotExercised, "\n")
			for _, f := range result.Findings {
				said += fmt.Sprintf("\n%s: %s\n%s\n%s", f.Object, f.Message, f.Evidence, f.Hint)
			}
			if got := outline(result.Findings); got != s.want {
				t.Errorf("got %q, want %q:%s", got, s.want, said)
			}
			if !strings.Contains(said, s.says) || s.avoids != "" && strings.Contains(said, s.avoids) {
				t.Errorf("it should say %q and not %q:%s", s.says, s.avoids, said)
			}
		})
	}
}

func checking(names ...spec.Check) change {
	return func(e *evidence.Evidence) { e.Check.Names = append(e.Check.Names, names...) }
}

func noNodes(e *evidence.Evidence) {
	e.Capabilities, e.Pods = spec.Capabilities{spec.Disposable}, nil
}

func serverDown(e *evidence.Evidence) { e.Workloads[0].Ready, e.Pods[0].Ready = false, false }

func latest(e *evidence.Evidence) *evidence.Operation { return &e.Operations[len(e.Operations)-1] }

// then adds an operation with the same documents.
func then(action evidence.Action) change {
	return func(e *evidence.Evidence) {
		op := *latest(e)
		op.Action, op.Start = action, op.Start.Add(time.Second)
		e.Operations = append(e.Operations, op)
	}
}

func shipping(documents ...evidence.Document) change {
	return func(e *evidence.Evidence) { latest(e).Documents = append(latest(e).Documents, documents...) }
}

func failing(message string) change {
	return func(e *evidence.Evidence) { latest(e).Errors = []string{message} }
}

func outage(e *evidence.Evidence) {
	e.Faults, e.Pods = []evidence.Fault{{Kind: spec.AdmissionDown, Start: e.Check.Start}}, nil
}

// requesting adds an everyday request for a pod in the namespace "other", unless the request says otherwise.
func requesting(r evidence.Request) change {
	return func(e *evidence.Evidence) {
		r.Purpose, r.Operation = cmp.Or(r.Purpose, evidence.ForEveryday), cmp.Or(r.Operation, admissionv1.Create)
		r.Object.Kind, r.Object.Namespace = cmp.Or(r.Object.Kind, "Pod"), cmp.Or(r.Object.Namespace, "other")
		r.Resource = schema.GroupVersionResource{Version: "v1", Resource: strings.ToLower(r.Object.Kind) + "s"}
		e.Check.Requests = append(e.Check.Requests, r)
	}
}
