package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A blockage is an everyday request that one of the add-on's webhooks stood in the way of.
type blockage struct {
	evidence.Request
	webhook evidence.Webhook
	// down is set where the webhook could not be called. Otherwise it denied the request.
	down bool
}

// blockageIn finds the add-on's webhook that a refusal names.
func (j *judgement) blockageIn(refusal string) (blockage, bool) {
	b := blockage{Request: evidence.Request{Error: refusal}}
	if b.webhook, b.down = j.webhookIn(refusal); b.down {
		return b, true
	}
	var denied bool
	b.webhook, denied = j.named(deniedWebhook, refusal)
	return b, denied
}

// refusedRequests lists the everyday requests of Seatrial's own that a webhook refused.
func (j *judgement) refusedRequests() []blockage {
	var found []blockage
	for _, r := range j.Check.Requests {
		b, ok := j.blockageIn(r.Error)
		b.Request = r
		// A webhook may rightly deny a dry run, such as the binding of a pod that has a node.
		artificial := r.DryRun && !b.down
		// matchConditions may let the scheduler, the kubelet or a controller through, whose request Seatrial only imitates.
		imitated := r.Subresource == "binding" || r.Subresource == "status" || r.Object.Kind == "ReplicaSet"
		exemptible := imitated && b.webhook.Conditional
		if ok && r.Purpose == evidence.ForEveryday && !artificial && !exemptible {
			found = append(found, b)
		}
	}
	return found
}

// refusedRun finds a webhook's refusal in what the scheduler or a controller has said of an everyday workload.
func (j *judgement) refusedRun(run evidence.Run) (blockage, bool) {
	ran, pending := j.podsFor(run)
	if run.Purpose != evidence.ForEveryday || len(ran) >= run.Pods {
		return blockage{}, false
	}
	for _, q := range j.quotes(run.Object) {
		b, ok := j.blockageIn(q.Text)
		if !ok || len(pending) > 0 && pending[0].Node != "" {
			continue
		}
		b.Object = evidence.Ref{Kind: "Pod", Namespace: run.Object.Namespace}
		b.Since = run.Since
		if len(pending) > 0 {
			b.Subresource = "binding"
		}
		return b, true
	}
	return blockage{}, false
}

// heldByWebhook reports whether a webhook keeps an everyday workload's pods from being created, bound or seen to run.
// The rule "blocked" reports that, unless it is declared under `intercepts`.
func (j *judgement) heldByWebhook(run evidence.Run, pending []evidence.Pod) bool {
	if run.Purpose != evidence.ForEveryday {
		return false
	}
	_, quoted := j.refusedRun(run)
	return quoted || slices.ContainsFunc(j.refusedRequests(), func(b blockage) bool {
		creation := b.Operation == admissionv1.Create && b.Subresource == "" && (b.Object.Kind == "Pod" || b.Object.Kind == "ReplicaSet")
		startup := b.Subresource == "binding" || b.Subresource == "status"
		return b.Object.Namespace == run.Object.Namespace && (startup || creation && len(pending) == 0)
	})
}

// servedFrom reports whether a webhook's own pods run in a namespace.
func (j *judgement) servedFrom(w evidence.Webhook, namespace string) bool {
	if w.Service.Name == "" {
		return j.runsIn(namespace)
	}
	return w.Service.Namespace == namespace
}

// intercepted reports whether the add-on has declared that it refuses such a request during its outage.
func (j *judgement) intercepted(b blockage) bool {
	outage := j.During(j.Now, spec.AdmissionDown, spec.AdmissionUnreachable, evidence.PrerequisiteWithheld)
	declared := slices.ContainsFunc(j.Addon.Intercepts, func(kind string) bool {
		// A ReplicaSet is only the step between a Deployment and its pods.
		return kind == b.Object.Kind || b.Object.Kind == "ReplicaSet" && (kind == "Deployment" || kind == "Pod")
	})
	return b.down && outage && declared && !j.vital(b)
}

// vital reports whether a request is in a namespace that has to work for the webhook to come back.
func (j *judgement) vital(b blockage) bool {
	return b.Object.Namespace == metav1.NamespaceSystem || j.servedFrom(b.webhook, b.Object.Namespace)
}

// blocked makes one finding of all the everyday work that the add-on's webhooks refused.
func blocked(j *judgement) {
	all := j.refusedRequests()
	for _, run := range j.Check.Runs {
		if b, ok := j.refusedRun(run); ok {
			all = append(all, b)
		}
	}
	if all = slices.DeleteFunc(all, j.intercepted); len(all) == 0 {
		return
	}
	first, refused := all[0], some(victims(all))
	w := first.webhook
	f := Finding{
		Cause: cause.WebhookBlocksUnrelated, Object: w.Config, patience: requestPatience, since: first.Since,
		Message:  fmt.Sprintf("While its webhook %s is down, %s are refused.", w.Name, refused),
		Evidence: append(j.matchingWebhooks(all), Line{"error", first.Error}),
		Details:  victims(all),
		Hint:     "narrow the webhook with a selector or matchConditions, or fail open; if it blocks by design, declare `intercepts`",
	}.in(j.document(w.Config))
	if slices.ContainsFunc(all, j.vital) {
		f.Hint = "exempt kube-system and the webhook's own namespace with a namespaceSelector, which `intercepts` does not excuse; " +
			"elsewhere narrow the webhook, fail open, or declare `intercepts`"
	}
	others := slices.ContainsFunc(all, func(b blockage) bool { return b.Object.Namespace == metav1.NamespaceSystem || !j.vital(b) })
	switch {
	case w.Created.Before(j.removal()):
		f.Cause = cause.StaleConfig
		f.Message = "It has outlived the add-on. " + f.Message
		f.Hint = "ship the configuration with the release, or give it an owner that the uninstall deletes"
		f.patience = 20 * time.Second
	case !first.down:
		f.Message = fmt.Sprintf("Its webhook %s denies %s, which have nothing to do with the add-on.", w.Name, refused)
		f.Hint = "admit the objects that are not meant for the add-on, or narrow the webhook with a selector or matchConditions"
	case j.During(j.Now, spec.AdmissionDown) && !others:
		f.Cause = cause.WebhookBlocksItself
		f.patience = 0
		f.Hint = fmt.Sprintf("exempt %s, where the webhook's pods run, with a namespaceSelector", first.Object.Namespace)
	case j.During(j.Now, spec.AdmissionDown):
		f.patience = 0
	case !j.withheld():
		f.needs = j.backends(w.Service)
	}
	j.add(f)
}

// victims names what was refused, such as "Pods in kube-system" or "evictions of Pods in default".
func victims(all []blockage) []string {
	steps := map[string]string{"binding": "bindings of ", "status": "status updates of ", "eviction": "evictions of "}
	operations := map[admissionv1.OperationType]string{admissionv1.Update: "updates of ", admissionv1.Delete: "deletions of "}
	return lists.Unique(lists.Map(all, func(b blockage) string {
		name := cmp.Or(steps[b.Subresource], operations[b.Operation]) + b.Object.Kind + "s"
		if b.Object.Namespace != "" {
			name += " in " + b.Object.Namespace
		}
		return name
	}))
}

// matchingWebhooks describes the webhooks in the way. The API server names only the first, so the others are found by their rules.
func (j *judgement) matchingWebhooks(all []blockage) []Line {
	var lines []Line
	for _, b := range all {
		for _, w := range j.Webhooks {
			rule, matches := w.Match(b.Request)
			failsClosed := w.FailurePolicy == "Fail" && !w.Conditional
			line := Line{"webhook", describe(w, rule)}
			if matches && (w.Name == b.webhook.Name || failsClosed) && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// ownPodsUnbound finds a webhook that keeps the scheduler from binding the add-on's own pods.
func ownPodsUnbound(j *judgement) {
	if !j.judgesWorkloads() {
		return
	}
	for _, p := range j.addonPods() {
		if w, down := j.webhookIn(p.Message); down && p.Node == "" {
			f := Finding{Object: p.Owner, about: []evidence.Ref{p.Owner}, unfit: true, patience: requestPatience, since: p.Created}
			f.Evidence = state(p)
			j.add(j.blockedBy(w, p.Message, f))
		}
	}
}
