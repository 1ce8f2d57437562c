package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// undeleted finds what a user has deleted while the add-on is gone, and cannot get rid of.
func undeleted(j *judgement) {
	for _, r := range j.Check.Undeleted {
		var f Finding
		switch {
		case r.Refusal != "":
			f = j.deletionRefused(r)
		case r.Kind == "Namespace" && len(r.Finalizers) == 0:
			f = j.stuckNamespace(r)
		case !slices.ContainsFunc(r.Finalizers, foreignFinalizer):
			if !j.expired() {
				j.wait(r.String() + " has to go")
				continue
			}
			f = j.terminating(r)
		default:
			if f = j.terminating(r); !j.anyPodLeft(func(p evidence.Pod) bool { return p.Role == evidence.RoleAddon }) {
				f.patience = 15 * time.Second
			}
		}
		// An add-on whose namespace is deleted gets no chance to let go of its users' objects.
		if r.Role == evidence.RoleSmoke && j.After(spec.NamespaceDeleted) {
			f.Warning = true
			f.blocks = false
		}
		j.add(f)
	}
}

// foreignFinalizer reports whether a finalizer is none of those that Kubernetes itself clears.
func foreignFinalizer(name string) bool {
	owner, _, named := strings.Cut(name, "/")
	return named && !strings.HasSuffix("."+owner, ".kubernetes.io") || !named && name != "foregroundDeletion" && name != "orphan"
}

func (j *judgement) anyPodLeft(matches func(evidence.Pod) bool) bool {
	return slices.ContainsFunc(j.Pods, func(p evidence.Pod) bool { return !p.Gone && p.Phase != "Succeeded" && matches(p) })
}

func (j *judgement) deletionRefused(r evidence.Leftover) Finding {
	f := Finding{
		Cause: cause.UninstallStuck, Object: r.Ref, patience: 15 * time.Second,
		Message: "It cannot be deleted.", Evidence: []Line{{"error", r.Refusal}},
		Hint: "let users delete their objects while the add-on is gone",
	}
	if w, down := j.webhookIn(r.Refusal); down {
		f.Cause = cause.StaleConfig
		f.Object = w.Config
		f.Message = fmt.Sprintf("It has outlived the add-on, and its webhook %s, which nothing serves now, refuses to let %s be deleted.",
			w.Name, r.Ref)
		f.Hint = "leave DELETE out of the webhook's operations, or give the configuration an owner that goes with the add-on"
		f.Warning = slices.Contains(j.Addon.Intercepts, r.Kind)
		return f.in(j.document(w.Config))
	}
	// A webhook that runs and denies it protects the object on purpose.
	_, f.Warning = j.named(deniedWebhook, r.Refusal)
	return f
}

// stuckNamespace says what a namespace waits for. It has no patience with what only a user could mend.
func (j *judgement) stuckNamespace(r evidence.Leftover) Finding {
	f := j.terminating(r)
	f.Evidence = append(f.Evidence, labelled("condition", r.Conditions)...)
	if j.anyPodLeft(func(p evidence.Pod) bool { return p.Namespace == r.Name }) {
		return f
	}
	said := strings.Join(r.Conditions, "\n")
	for _, s := range j.APIServices {
		if !s.Available && strings.Contains(said, s.APIVersion) {
			f.Message = fmt.Sprintf("It cannot be deleted. The server of %s is gone, and a namespace goes only once every API has answered.", s.Ref)
			f.Hint = "serve it from a namespace that stays, such as kube-system, or tell users to uninstall first and add an `allow` entry"
			f.patience = 20 * time.Second
			return f.in(j.document(s.Ref))
		}
	}
	if w, down := j.webhookIn(said); down {
		f.Message = fmt.Sprintf("It cannot be deleted. The webhook %s, which nothing serves now, refuses the deletion of what is in it.", w.Name)
		f.Hint = "exempt the add-on's own namespace from the webhook, or leave DELETE out of its operations"
		f.patience = 20 * time.Second
		return f.in(j.document(w.Config))
	}
	if slices.ContainsFunc(j.Check.Undeleted, func(held evidence.Leftover) bool {
		return held.Namespace == r.Name && slices.ContainsFunc(held.Finalizers, foreignFinalizer)
	}) {
		f.patience = 45 * time.Second
	}
	return f
}
