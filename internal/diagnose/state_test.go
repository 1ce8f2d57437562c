package diagnose

import (
	"net/http"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
)

func TestStateThatDiffers(t *testing.T) {
	diverging := func(d evidence.Divergence, changes ...func(*evidence.Divergence)) change {
		for _, change := range changes {
			change(&d)
		}
		return func(e *evidence.Evidence) { e.Check.Divergences = []evidence.Divergence{d} }
	}
	used := func(kind string, how evidence.Departure) evidence.Divergence {
		return evidence.Divergence{Object: needing(kind).To, How: how, Users: []evidence.Reference{needing(kind)}}
	}
	secret, role, overwritten := used("Secret", evidence.Absent), used("Role", evidence.Outdated), used("ConfigMap", evidence.Incomplete)
	role.Object.Group = "rbac.authorization.k8s.io"
	overwritten.Writer = evidence.Ref{Kind: "Job", Name: "discovery"}
	old := evidence.Divergence{Object: evidence.Ref{Group: "apps", Kind: "Deployment", Name: "old"}, How: evidence.Superseded}
	hook := func(d *evidence.Divergence) { d.Hooks = []string{"pre-install"} }
	seen := func(d *evidence.Divergence) { d.Seen = true }
	unused := func(d *evidence.Divergence) { d.Users = nil }
	upgraded := then(evidence.Upgrade)
	denied := func(e *evidence.Evidence) {
		e.Calls = []evidence.Call{{
			Account: evidence.Ref{Namespace: "own"}, Pod: serverPod.Name, Verb: "update", APIVersion: "v1", Resource: "secrets",
			Code: http.StatusForbidden, Forbidden: true, Count: 1,
		}}
	}
	logging := func(e *evidence.Evidence) { e.Pods[0].Containers[0].Log = []string{`secrets "wanted" not found`} }
	failedJob := func(e *evidence.Evidence) {
		e.Workloads = append(e.Workloads, evidence.Workload{Ref: overwritten.Writer, Failed: true})
	}
	churning := func(e *evidence.Evidence) {
		latest(e).Churn = []evidence.Difference{{Object: server}, {Object: secret.Object, Paths: []string{"data.password"}}}
	}
	play(t, map[string]scene{
		"a hook that no upgrade runs": {
			changes: with(upgraded, serverPending, diverging(secret, hook)), want: "state-differs(not-ready)", says: "hook for pre-install",
		},
		"one that the next pod will need": {changes: with(upgraded, diverging(secret, hook)), want: "~state-differs"},
		"one that nothing uses":           {changes: with(upgraded, diverging(secret, hook, unused))},
		"one that a log misses":           {changes: with(upgraded, serverPending, logging, diverging(secret, hook, unused)), want: "state-differs(not-ready)"},
		"one beside another failure":      {changes: with(upgraded, serverPending, diverging(secret, hook, unused)), want: "not-ready"},
		"a Secret that Helm deleted":      {changes: with(upgraded, diverging(secret, unused)), want: "~state-differs", says: "lookup"},
		"a key that a Job removed":        {changes: with(serverPending, diverging(overwritten)), want: "state-differs(not-ready)", says: "Job discovery"},
		"the same, without pods":          {changes: with(noNodes, diverging(overwritten)), want: "~state-differs"},
		"an old role, and a denied call":  {changes: with(denied, diverging(role, hook)), want: "state-differs(rbac-denied)"},
		"an old role, and a pod down":     {changes: with(upgraded, serverPending, diverging(role, hook)), want: "not-ready"},
		"a newer role after a rollback":   {changes: with(then(evidence.Rollback), diverging(role, hook))},
		"a hook that the install removes": {changes: with(diverging(old, hook, func(d *evidence.Divergence) { d.How = evidence.Absent }))},
		"a workload of the old release":   {changes: with(upgraded, diverging(old)), want: "~state-differs", says: "still in force"},
		"a Secret that is not made again": {changes: with(serverPending, diverging(secret, seen)), want: "state-differs(not-ready)"},
		"because its maker has failed":    {changes: with(serverPending, failedJob, diverging(secret, seen)), want: "not-ready not-ready"},
		"a random password":               {changes: with(churning), want: "~state-differs", says: "new content"},
	})
}
