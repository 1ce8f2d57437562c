package diagnose

import (
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// waiting asks for three everyday workloads, whose pods are Pending on a node or on none, with a message.
func waiting(node, message string) change {
	return func(e *evidence.Evidence) {
		for _, kind := range []string{"Pod", "Deployment", "Job"} {
			owner := evidence.Ref{Kind: kind, Namespace: "other", Name: "probe"}
			e.Check.Runs = append(e.Check.Runs, evidence.Run{Purpose: evidence.ForEveryday, Object: owner, Pods: 1})
			e.Pods = append(e.Pods, evidence.Pod{Owner: owner, Role: evidence.RoleProbe, Phase: "Pending", Node: node, Message: message})
		}
	}
}

func intercepting(kinds ...string) change {
	return func(e *evidence.Evidence) { e.Addon.Intercepts = kinds }
}

func TestEachStepOfAPodsLife(t *testing.T) {
	step := func(operation admissionv1.OperationType, subresource, refusal string) change {
		return requesting(evidence.Request{Operation: operation, Subresource: subresource, DryRun: true, Error: refusal})
	}
	binding, status := step("CREATE", "binding", guardDown), step("UPDATE", "status", guardDown)
	replicaSet := requesting(evidence.Request{Object: evidence.Ref{Kind: "ReplicaSet"}, DryRun: true, Error: guardDown})
	conditional := func(e *evidence.Evidence) { e.Webhooks[0].Conditional = true }
	noPods := func(e *evidence.Evidence) {
		e.Check.Runs = []evidence.Run{{Purpose: evidence.ForEveryday, Object: evidence.Ref{Kind: "Deployment", Namespace: "other"}, Pods: 1}}
	}
	const one = "webhook-blocks-unrelated"
	play(t, map[string]scene{
		"binding":                        {changes: with(outage, binding, waiting("", "")), want: one, says: "bindings of Pods in other"},
		"binding, as the scheduler says": {changes: with(outage, conditional, waiting("", guardDown)), want: one, says: "bindings of Pods"},
		"binding, denied":                {changes: with(waiting("", guardDenies)), want: one, says: "denies bindings", avoids: "fail open"},
		"status":                         {changes: with(outage, status, waiting("node", "")), want: one, says: "status updates of Pods"},
		"eviction":                       {changes: with(outage, step("CREATE", "eviction", guardDown)), want: one, says: "evictions of Pods"},
		"deletion":                       {changes: with(outage, step("DELETE", "", guardDown)), want: one, says: "deletions of Pods"},
		"a ReplicaSet":                   {changes: with(outage, replicaSet, noPods), want: one, says: "ReplicaSets in other"},

		"by design":                        {changes: with(outage, binding, replicaSet, waiting("", guardDown), intercepting("Pod"))},
		"a dry run that is denied":         {changes: with(step("CREATE", "binding", guardDenies))},
		"a dry run that is in conflict":    {changes: with(outage, step("CREATE", "binding", "pod is already assigned to a node"))},
		"conditions may exempt the sender": {changes: with(outage, conditional, binding, status)},
		"pods that are stuck otherwise":    {changes: with(outage, waiting("", "no node fits")), want: "unschedulable unschedulable unschedulable"},
	})
}

func TestItsOwnNamespaceIsWhereItsPodsAre(t *testing.T) {
	elsewhere := func(e *evidence.Evidence) { e.Addon.Namespace = "release" }
	refusedIn := func(namespace string) []change {
		request := evidence.Request{Object: evidence.Ref{Namespace: namespace}, Error: guardDown}
		return with(outage, elsewhere, intercepting("Pod"), requesting(request))
	}
	unbound := func(e *evidence.Evidence) { e.Pods[0].Node, e.Pods[0].Message = "", guardDown }
	play(t, map[string]scene{
		"the pods'":          {changes: refusedIn("own"), want: "webhook-blocks-itself", says: "exempt own,"},
		"the release's":      {changes: refusedIn("release")},
		"kube-system":        {changes: refusedIn("kube-system"), want: "webhook-blocks-unrelated", says: "exempt kube-system"},
		"its own pod's node": {changes: with(checking(spec.CheckReady), serverDown, unbound), want: "webhook-blocks-itself(unschedulable)"},
	})
}

func TestAScenariosOwnRequests(t *testing.T) {
	refused := func(refusal, want string) []change {
		return with(requesting(evidence.Request{Purpose: evidence.ForRefused, Error: refusal, Want: want}))
	}
	accepted := func(refusal string) []change {
		return with(requesting(evidence.Request{Purpose: evidence.ForAccepted, Error: refusal}))
	}
	const unmet = "expectation-unmet"
	play(t, map[string]scene{
		"refused":                  {changes: refused(guardDenies, "")},
		"refused in those words":   {changes: refused(guardDown, "no endpoints")},
		"refused in other words":   {changes: refused(guardDenies, "weight"), want: unmet, says: `not with "weight"`},
		"refused by a dead hook":   {changes: refused(guardDown, ""), want: unmet, says: "could not be called"},
		"not refused":              {changes: refused("", ""), want: unmet, says: "accepts it"},
		"accepted":                 {changes: accepted("")},
		"not accepted":             {changes: accepted(guardDenies), want: unmet, says: "refuses it"},
		"not accepted by a policy": {changes: accepted("exceeded quota: small"), want: "policy-rejected"},
	})
}
