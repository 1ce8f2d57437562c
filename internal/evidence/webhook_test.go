package evidence

import (
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestMatch(t *testing.T) {
	hook := func(resource string, change func(*Webhook)) Webhook {
		w := Webhook{Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Create},
			Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"*"}, Resources: []string{resource}},
		}}}
		if change != nil {
			change(&w)
		}
		return w
	}
	optIn := &metav1.LabelSelector{MatchLabels: map[string]string{"opt": "in"}}
	pod := Request{Object: Ref{Kind: "Pod", Namespace: "a"}, Operation: admissionv1.Create, Resource: schema.GroupVersionResource{Version: "v1", Resource: "pods"}}
	labelled, update, node, binding := pod, pod, pod, pod
	binding.Subresource = "binding"
	clusterScope := func(w *Webhook) { w.Rules[0].Scope = new(admissionv1.ClusterScope) }
	labelled.NamespaceLabels = optIn.MatchLabels
	update.Operation = admissionv1.Update
	node.Object, node.Resource.Resource = Ref{Kind: "Node"}, "nodes"
	for name, c := range map[string]struct {
		hook    Webhook
		request Request
		want    bool
	}{
		"resource":                      {hook("pods", nil), pod, true},
		"wildcard":                      {hook("*", nil), pod, true},
		"only a subresource":            {hook("pods/exec", nil), pod, false},
		"its subresource":               {hook("pods/binding", nil), binding, true},
		"any subresource":               {hook("pods/*", nil), binding, true},
		"a wildcard has no subresource": {hook("*", nil), binding, false},
		"another scope":                 {hook("pods", clusterScope), pod, false},
		"another operation":             {hook("pods", nil), update, false},
		"namespace did not opt in":      {hook("pods", func(w *Webhook) { w.NamespaceSelector = optIn }), pod, false},
		"namespace opted in":            {hook("pods", func(w *Webhook) { w.NamespaceSelector = optIn }), labelled, true},
		"object did not opt in":         {hook("pods", func(w *Webhook) { w.ObjectSelector = optIn }), labelled, false},
		"cluster-wide has no namespace": {hook("nodes", func(w *Webhook) { w.NamespaceSelector = optIn }), node, true},
	} {
		if _, got := c.hook.Match(c.request); got != c.want {
			t.Errorf("%s: matches = %t, want %t", name, got, c.want)
		}
	}
}
