package diagnose

import (
	"net/http"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func needing(kind string, keys ...string) evidence.Reference {
	return evidence.Reference{From: server, To: evidence.Ref{Kind: kind, Namespace: "own", Name: "wanted"}, Parts: keys, Vital: true}
}

func serverPending(e *evidence.Evidence) {
	checking(spec.CheckReady)(e)
	serverDown(e)
	e.Pods[0].Phase = "Pending"
}

func TestDanglingReferences(t *testing.T) {
	dangling := func(r evidence.Reference) change {
		return func(e *evidence.Evidence) { latest(e).Dangling = []evidence.Dangling{{Reference: r}} }
	}
	monitor := evidence.Reference{From: evidence.Ref{Kind: "PodMonitor", Name: "m"}, Parts: []string{"metrics"}}
	play(t, map[string]scene{
		"an account, without pods": {changes: with(noNodes, dangling(needing("ServiceAccount"))), want: "dangling-reference"},
		"a key, without pods":      {changes: with(noNodes, dangling(needing("Secret", "token"))), want: "~dangling-reference", says: "key token"},
		"a key that was filled in": {changes: with(dangling(needing("Secret", "token")))},
		"a key that stops the pod": {changes: with(serverPending, dangling(needing("Secret", "token"))), want: "dangling-reference"},
		"a monitor's port":         {changes: with(dangling(monitor)), want: "~dangling-reference", says: "port metrics"},
		"a probe's port": {
			changes: with(func(e *evidence.Evidence) {
				latest(e).Dangling = []evidence.Dangling{{Reference: evidence.Reference{From: server, Parts: []string{"web"}}, Meant: server}}
			}),
			want: "~dangling-reference", says: "its own container",
		},
		"a prerequisite's Secret, elsewhere": {
			changes: with(serverPending, func(e *evidence.Evidence) {
				meant := evidence.Ref{Kind: "Secret", Namespace: "kube-system", Name: "wanted"}
				latest(e).Dangling = []evidence.Dangling{{Reference: needing("Secret"), Meant: meant, Supplied: true}}
			}),
			want: "dangling-reference", says: "that Secret in kube-system",
		},
		"a Service that was made": {changes: with(dangling(evidence.Reference{From: guard, To: serverService}))},
	})
}

func TestTheSecondTryAndTheSecondRelease(t *testing.T) {
	role := evidence.Ref{Kind: "ClusterRole", Name: "reader"}
	const exists = `clusterroles "reader" already exists`
	left := with(shipping(evidence.Document{Ref: role, Hooks: []string{"pre-delete"}}), then(evidence.Uninstall), failing(exists),
		func(e *evidence.Evidence) {
			latest(e).Responses = []evidence.Response{{Object: role, Code: http.StatusConflict, Message: exists}}
		})
	failure := func(installer string, kind evidence.FailureKind) change {
		return func(e *evidence.Evidence) {
			failing("no")(e)
			latest(e).Installer = installer
			latest(e).Failures = []evidence.Failure{{Kind: kind, Object: role, Message: "no"}}
		}
	}
	beside := func(e *evidence.Evidence) { latest(e).Beside = true }
	twice := shipping(evidence.Document{Ref: server, APIVersion: "apps/v1", DuplicateKey: `"name"`})
	play(t, map[string]scene{
		"a hook that is left": {changes: left, want: "uninstall-stuck", says: "before-hook-creation"},
		"a shared name":       {changes: with(beside, failure(spec.Helm4, evidence.AlreadyOwned)), want: "hardcoded-name"},
		"a key twice":         {changes: with(twice, failure(spec.Flux, evidence.Malformed)), want: "invalid-document", says: "twice"},
	})
}

func TestACommandThatIsNotInTheImage(t *testing.T) {
	neverStarts := func(e *evidence.Evidence) {
		for i := range serverContainer(e).Exits {
			serverContainer(e).Exits[i].Reason = "StartError"
		}
	}
	play(t, map[string]scene{
		"no log": {changes: with(checking(spec.CheckStable), crashing, neverStarts), want: "crashloop", says: "its program never ran"},
	})
}
