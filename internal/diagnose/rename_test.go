package diagnose

import (
	"net/http"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// wasUsual says that a Secret of the add-on is called "usual" under the usual release name.
func wasUsual(e *evidence.Evidence) {
	e.Addon.FormerNames, e.Addon.FormerKinds = []string{"usual"}, map[string][]string{"usual": {"Secret"}}
}

func referringTo(field evidence.Field) change {
	return func(e *evidence.Evidence) {
		wasUsual(e)
		latest(e).Documents[0].References = []evidence.Field{field}
	}
}

func TestFormerNames(t *testing.T) {
	granted := func(resource string) change {
		return referringTo(evidence.Field{Path: "rules[0].resourceNames[0]", Value: "usual", Resources: []string{resource}})
	}
	logging := func(line string) change {
		return func(e *evidence.Evidence) { e.Pods[0].Containers[0].Log = []string{line} }
	}
	calling := func(verb string, code int) change {
		return func(e *evidence.Evidence) {
			e.Calls = []evidence.Call{{
				Account: evidence.Ref{Namespace: "own"}, Pod: serverPod.Name, Verb: verb, APIVersion: "v1", Resource: "secrets", Name: "usual",
				Code: code, Forbidden: code == http.StatusForbidden, Count: 1,
			}}
		}
	}
	ready := checking(spec.CheckReady)
	play(t, map[string]scene{
		"a right to the renamed Secret":   {changes: with(granted("secrets")), want: "~hardcoded-name"},
		"a right to a lock of that name":  {changes: with(granted("leases"))},
		"such a right, and a denied call": {changes: with(granted("leases"), calling("update", http.StatusForbidden)), want: "hardcoded-name(rbac-denied)"},
		"in a log":                        {changes: with(wasUsual, ready, serverDown, logging("dial usual.own.svc")), want: "hardcoded-name", says: "log: dial usual"},
		"as part of another name":         {changes: with(wasUsual, ready, serverDown, logging("dial unusual")), want: "not-ready"},
		"in a call":                       {changes: with(wasUsual, ready, serverDown, calling("get", http.StatusNotFound)), want: "hardcoded-name", says: "audit: get"},
		"in a call that breaks nothing":   {changes: with(wasUsual, ready, calling("get", http.StatusNotFound))},
		"in the refusal of its pods": {
			changes: with(wasUsual, ready, serverDown, func(e *evidence.Evidence) { e.Workloads[0].Refusal = `serviceaccount "usual" not found` }),
			want:    "hardcoded-name(missing-prerequisite)",
		},
		"in a log about an expected object": {
			changes: with(wasUsual, logging("no queue in usual"), func(e *evidence.Evidence) {
				e.Check.Lookups = []evidence.Lookup{{Object: evidence.Ref{Kind: "Queue", Name: "default"}}}
			}),
			want: "hardcoded-name(expectation-unmet)",
		},
	})
}

func TestAServiceInAnotherNamespace(t *testing.T) {
	misled := func(e *evidence.Evidence) {
		wrong := evidence.Ref{Kind: "Service", Namespace: "release", Name: serverService.Name}
		config := evidence.Ref{Group: "admissionregistration.k8s.io", Kind: guard.Kind, Name: guard.Name}
		latest(e).Dangling = []evidence.Dangling{{Reference: evidence.Reference{From: config, To: wrong}, Meant: serverService}}
	}
	play(t, map[string]scene{"without pods": {changes: with(noNodes, misled), want: "hardcoded-name", says: "that Service is in own"}})
}
