package gitops

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
)

// document writes an object. In its annotations, "argo/" and "helm/" are short for the two tools' prefixes.
func document(kind, name, annotations string) string {
	if !strings.Contains(kind, "\n") {
		kind = "apiVersion: v1\nkind: " + kind + "\n"
	}
	annotations = strings.NewReplacer("argo/", "argocd.argoproj.io/", "helm/", "helm.sh/").Replace(annotations)
	return fmt.Sprintf("%smetadata: {name: %s, annotations: {%s}}\n", kind, name, annotations)
}

func permits(annotations string) string {
	return document(crd, "permits", annotations) +
		"spec: {group: example.com, names: {kind: Permit, plural: permits}, versions: [{name: v1, served: true}]}"
}

func TestPlan(t *testing.T) {
	for name, c := range map[string]struct {
		before, now []string
		want        string
	}{
		"kinds, then names": {
			now: []string{
				document(permit, "custom", ""), document("Service", "b", ""), document("Service", "a", ""), permits(""), document("Secret", "z", ""),
			},
			want: "Sync 0: z permits a b custom",
		},
		"waves and weights": {
			now: []string{
				document("Pod", "late", "argo/sync-wave: '2', helm/hook-weight: '-9'"), document("Pod", "plain", "argo/sync-wave: soon"),
				document("Pod", "early", "helm/hook-weight: '-1'"),
			},
			want: "Sync -1: early; Sync 0: plain; Sync 2: late",
		},
		"Helm's hooks": {
			now: []string{
				document("Pod", "both", "helm/hook: 'pre-install, pre-upgrade, post-upgrade'"), document("Pod", "test", "helm/hook: test"),
				document("Pod", "back", "helm/hook: pre-rollback"), document("Pod", "end", "helm/hook: pre-delete"),
			},
			want: "PreSync 0: both; PostSync 0: both",
		},
		"Helm 2's hook for CRDs": {now: []string{permits("helm/hook: crd-install")}, want: "Sync 0: permits"},
		"Argo CD's annotation wins": {
			now: []string{
				document("Pod", "own", "argo/hook: Sync, helm/hook: pre-install"), document("Pod", "skipped", "argo/hook: Skip, helm/hook: pre-install"),
				document("Pod", "typo", "argo/hook: presync, helm/hook: post-install"), document("Pod", "mend", "argo/hook: SyncFail"),
			},
			want: "Sync 0: own; PostSync 0: typo; SyncFail 0: mend",
		},
		"a CRD and a Namespace go ahead of their users": {
			now:  []string{permits("argo/sync-wave: '5'"), document("Namespace", "own", ""), document(permit, "first", "argo/hook: PreSync")},
			want: "PreSync 0: own permits first",
		},
		"the later of two documents, and no excluded kind": {
			now:  []string{document("Pod", "a", ""), document("Pod", "a", "argo/sync-wave: '1'"), document("Endpoints", "e", "")},
			want: "Sync 1: a",
		},
		"pruning": {
			before: []string{
				document("Pod", "stays", ""), document("Pod", "first", "argo/sync-wave: '-1'"), document("Pod", "second", "argo/sync-wave: '1'"),
				document("Pod", "last", "argo/sync-wave: '1', argo/sync-options: PruneLast=true"), permits(""),
				document("Pod", "kept", "argo/sync-options: Prune=false"), document("Pod", "hook", "argo/hook: Sync"),
			},
			now:  []string{document("Pod", "stays", "")},
			want: "Sync -1: -second; Sync 0: stays; Sync 1: -first; Sync 2: -last",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, w := range plan(renderOf(t, c.before, c.now), "own") {
				line := fmt.Sprintf("%s %d:", w.phase, w.wave)
				for _, d := range w.prune {
					line += " -" + d.Name
				}
				for _, d := range w.apply {
					line += " " + d.Name
				}
				got = append(got, line)
			}
			if strings.Join(got, "; ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func renderOf(t *testing.T, before, now []string) install.Render {
	return install.Render{Replaces: targets(parse(t, before...), "own"), Documents: targets(parse(t, now...), "own")}
}

func TestGeneratedNames(t *testing.T) {
	hook := strings.Replace(document("Pod", "run-", "argo/hook: 'PreSync,PostSync'"), "name:", "generateName:", 1)
	var names string
	for _, d := range targets(parse(t, hook), "own") {
		names += d.Object.GetName() + " "
	}
	if !regexp.MustCompile(`^run-\w{7}-presync-\d+ run-\w{7}-postsync-\d+ $`).MatchString(names) {
		t.Errorf("got %q", names)
	}
}

func TestDeletePolicies(t *testing.T) {
	for annotations, want := range map[string]string{
		"argo/hook-delete-policy: HookSucceeded":                          "",
		"argo/hook: Sync":                                                 "BeforeHookCreation",
		"helm/hook: pre-install, helm/hook-delete-policy: hook-succeeded": "HookSucceeded",
		"argo/hook: Sync, argo/hook-delete-policy: HookFailed, helm/hook-delete-policy: before-hook-creation": "BeforeHookCreation HookFailed",
	} {
		d := targets(parse(t, document("Pod", "a", annotations)), "own")[0]
		got := lists.Filter([]string{beforeHookCreation, hookSucceeded, hookFailed}, func(policy string) bool { return deletedOn(d, policy) })
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", annotations, got, want)
		}
	}
}

func TestUnpruned(t *testing.T) {
	got := Unpruned(renderOf(t, []string{
		document("Pod", "pruned", ""), document("Pod", "kept", "argo/sync-options: Prune=false"),
		document("Pod", "ignored", "argo/sync-options: Prune=false, argo/compare-options: IgnoreExtraneous"),
	}, nil), "own")
	if len(got) != 1 || got[0].Name != "kept" {
		t.Errorf("got %v", got)
	}
}

func TestHealth(t *testing.T) {
	const job, pod = "apiVersion: batch/v1\nkind: Job\n", "apiVersion: v1\nkind: Pod\n"
	const ready = "conditions: [{type: Ready, status: 'True'}]"
	for text, want := range map[string]string{
		deployment + "metadata: {generation: 2}\nstatus: {observedGeneration: 1}":                           "waits",
		deployment + "spec: {replicas: 1}\nstatus: {replicas: 2, updatedReplicas: 1, availableReplicas: 1}": "waits",
		deployment + "spec: {replicas: 1}\nstatus: {replicas: 1, updatedReplicas: 1}":                       "waits",
		deployment + "spec: {replicas: 1}\nstatus: {replicas: 1, updatedReplicas: 1, availableReplicas: 1}": "healthy",
		deployment + "status: {conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}":        "degraded",
		statefulSet + "spec: {replicas: 1}\nstatus: {readyReplicas: 1}":                                     "waits",
		statefulSet + "spec: {replicas: 1, updateStrategy: {type: OnDelete}}\nstatus: {readyReplicas: 1}":   "healthy",
		job + "status: {failed: 1}":                                                    "waits",
		job + "status: {conditions: [{type: Failed, status: 'True'}]}":                 "degraded",
		job + "status: {conditions: [{type: Complete, status: 'True'}]}":               "healthy",
		pod + "spec: {restartPolicy: Never}\nstatus: {phase: Running, " + ready + "}":  "waits",
		pod + "spec: {restartPolicy: Always}\nstatus: {phase: Running, " + ready + "}": "healthy",
	} {
		got := "healthy"
		if awaited, err := health(parse(t, text)[0].Object); err != nil {
			got = "degraded"
		} else if awaited != "" {
			got = "waits"
		}
		if got != want {
			t.Errorf("%s\ngot %s, want %s", text, got, want)
		}
	}
}
