package gitops

import (
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
)

const (
	hookAnnotation     = "argocd.argoproj.io/hook"
	helmHookAnnotation = "helm.sh/hook"
)

// The phases, as hookAnnotation names them.
const (
	preSync    = "PreSync"
	inSync     = "Sync"
	postSync   = "PostSync"
	syncFail   = "SyncFail"
	preDelete  = "PreDelete"
	postDelete = "PostDelete"
	skip       = "Skip"
)

// syncPhases are the phases of a sync, in their order.
var syncPhases = []string{preSync, inSync, postSync, syncFail}

// The policies for deleting a hook.
const (
	beforeHookCreation = "BeforeHookCreation"
	hookSucceeded      = "HookSucceeded"
	hookFailed         = "HookFailed"
)

// fromHelm translates the events and policies of Helm that Argo CD knows. Tests and rollbacks are not among them.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/sync/hook/helm/type.go
var fromHelm = map[string]string{
	"pre-install": preSync, "pre-upgrade": preSync, "post-install": postSync, "post-upgrade": postSync,
	"pre-delete": preDelete, "post-delete": postDelete,
	"before-hook-creation": beforeHookCreation, "hook-succeeded": hookSucceeded, "hook-failed": hookFailed,
}

// listed returns the comma-separated items of an annotation.
func listed(d install.Document, annotation string) (items []string) {
	for item := range strings.SplitSeq(d.Object.GetAnnotations()[annotation], ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}

// translated returns the items of one of Helm's annotations in Argo CD's words.
func translated(d install.Document, annotation string) []string {
	return lists.Map(listed(d, annotation), func(item string) string { return fromHelm[item] })
}

// among returns those of the known words that are in the list.
func among(list []string, known ...string) []string {
	return lists.Filter(known, func(word string) bool { return slices.Contains(list, word) })
}

// phasesOf lists the phases in which a hook runs. One that runs in none is ignored.
// Helm's events count for a sync only where Argo CD's own annotation says nothing about it.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/sync/hook/hook.go
func phasesOf(d install.Document) (phases []string, ignored bool) {
	own, helms := listed(d, hookAnnotation), translated(d, helmHookAnnotation)
	if phases = among(own, syncPhases...); len(phases) == 0 && !slices.Contains(own, skip) {
		phases = among(helms, syncPhases...)
	}
	phases = append(phases, among(slices.Concat(own, helms), preDelete, postDelete)...)
	_, isHook := d.Object.GetAnnotations()[hookAnnotation]
	// Helm 2's crd-install is no hook: https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/sync/hook/helm/hook.go
	events, isHelmHook := d.Object.GetAnnotations()[helmHookAnnotation]
	isHelmHook = isHelmHook && events != "crd-install"
	return phases, len(phases) == 0 && (isHook || isHelmHook)
}

// deletedOn reports whether a document is a hook with that policy. The policies of Argo CD and of Helm add up.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/sync/hook/delete_policy.go
func deletedOn(d install.Document, policy string) bool {
	written := slices.Concat(listed(d, "argocd.argoproj.io/hook-delete-policy"), translated(d, "helm.sh/hook-delete-policy"))
	policies := among(written, beforeHookCreation, hookSucceeded, hookFailed)
	byDefault := len(policies) == 0 && policy == beforeHookCreation
	return len(d.Hooks) > 0 && (byDefault || slices.Contains(policies, policy))
}

// waveOf returns a document's sync wave, for which Helm's hook weight stands in.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/gitops-engine/pkg/sync/syncwaves/waves.go
func waveOf(d install.Document) int {
	for _, annotation := range []string{"argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"} {
		if wave, err := strconv.Atoi(d.Object.GetAnnotations()[annotation]); err == nil {
			return wave
		}
	}
	return 0
}

// hasOption reports whether a document has a sync option, such as "Prune=false".
func hasOption(d install.Document, option string) bool {
	return slices.Contains(listed(d, "argocd.argoproj.io/sync-options"), option)
}

// serverSide reports whether a document is applied on the server side. byDefault is the Application's option.
func serverSide(d install.Document, byDefault bool) bool {
	return (byDefault || hasOption(d, "ServerSideApply=true")) && !hasOption(d, "ServerSideApply=false")
}
