package diagnose

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// These tests take recorded evidence and move one fact across the line that a rule draws.

func scheduler(e *evidence.Evidence) *evidence.Container {
	i := slices.IndexFunc(e.Pods, func(p evidence.Pod) bool { return p.Live() && strings.HasSuffix(p.Owner.Name, "-scheduler") })
	return &e.Pods[i].Containers[0]
}

// history gives the scheduler runs that have ended, and then one that has lasted for up.
func history(up time.Duration, runs ...time.Duration) func(*evidence.Evidence) {
	return func(e *evidence.Evidence) {
		c := scheduler(e)
		c.Running = e.Now.Add(-up)
		for _, run := range runs {
			c.Exits = append(c.Exits, evidence.Exit{Started: c.Running.Add(-run), Finished: c.Running, Code: 1})
		}
	}
}

func call(verb, apiVersion string, code, count int, span time.Duration) func(*evidence.Evidence) {
	return func(e *evidence.Evidence) {
		e.Progress, e.Check.Start = e.Now.Add(-time.Minute), e.Now.Add(-time.Minute)
		e.Operations[0].Start = e.Check.Start
		first, w := e.Now.Add(-time.Minute), e.Workloads[0]
		e.Calls = append(e.Calls, evidence.Call{
			Account: evidence.Ref{Namespace: w.Namespace, Name: w.ServiceAccount}, Verb: verb, APIVersion: apiVersion, Resource: "poddisruptionbudgets",
			Code: code, Forbidden: code == 403, Count: count, First: first, Last: first.Add(span),
		})
	}
}

func TestLines(t *testing.T) {
	const s = time.Second
	type changes = []func(*evidence.Evidence)
	succeeded := func(e *evidence.Evidence) { e.Calls[len(e.Calls)-1].Succeeded = true }
	pastDeadline := func(e *evidence.Evidence) { e.Check.Deadline, e.Progress = e.Now.Add(-time.Minute), time.Time{} }
	for name, c := range map[string]struct {
		changes changes
		causes  string
		waiting bool
	}{
		"up for under 20 s":                       {changes{history(19 * s)}, "", true},
		"up for less than its probe needs":        {changes{history(30 * s), func(e *evidence.Evidence) { scheduler(e).TimeToKill = time.Minute }}, "", true},
		"one exit is no crashloop":                {changes{history(5*s, s)}, "", true},
		"two exits, and up for 20 s":              {changes{history(20*s, s, s)}, "~restarted", false},
		"up for under twice its longest run":      {changes{history(59*s, 30*s, s)}, "crashloop?", false},
		"up for twice its longest run":            {changes{history(60*s, 30*s, s)}, "~restarted", false},
		"five exits":                              {changes{history(s, s, s, s, s, s)}, "crashloop", false},
		"two exits, the last past the deadline":   {changes{history(s, s, s), pastDeadline}, "crashloop", false},
		"a run from before the deadline may last": {changes{history(70*s, 40*s, s), pastDeadline}, "crashloop?", false},
		"exits while the API server was away": {changes{history(20*s, s, s), func(e *evidence.Evidence) {
			e.Faults = []evidence.Fault{{Kind: spec.APIServerRestarted, Start: e.Now.Add(-time.Minute), End: e.Now.Add(-15 * s)}}
		}}, "", false},
		"a liveness kill that is under way": {changes{history(40 * s), func(e *evidence.Evidence) {
			for _, p := range e.Pods {
				e.Events = append(e.Events, evidence.Event{Object: p.Ref, Reason: "Killing", Message: "Container scheduler failed liveness probe", Last: e.Now})
			}
		}}, "", true},

		"one unserved write":             {changes{call("create", "policy/v1beta1", 404, 1, 0)}, "runtime-api-unserved", false},
		"that then succeeds elsewhere":   {changes{call("create", "policy/v1beta1", 404, 1, 0), succeeded}, "", false},
		"an unserved read, soon dropped": {changes{call("list", "policy/v1beta1", 404, 3, 2*s)}, "", false},
		"an unserved read that persists": {changes{call("list", "policy/v1beta1", 404, 4, 12*s)}, "runtime-api-unserved", false},
		"an object that is absent":       {changes{call("get", "policy/v1", 404, 40, 50*s)}, "", false},
		"one denied read":                {changes{call("get", "policy/v1", 403, 1, 0)}, "", false},
		"one denied write":               {changes{call("patch", "policy/v1", 403, 1, 0)}, "rbac-denied", false},
		"denied until the binding came":  {changes{call("list", "policy/v1", 403, 5, 20*s), succeeded}, "", false},

		"a failure where all has to hold": {changes{func(e *evidence.Evidence) {
			e.Check.Hold, e.Check.Lookups[0].Holds = e.Now.Add(time.Minute), false
		}}, "expectation-unmet", false},
		"a failure that may still heal": {changes{func(e *evidence.Evidence) { e.Check.Lookups[0].Holds = false }}, "expectation-unmet?", false},
		"a hold that is not over":       {changes{func(e *evidence.Evidence) { e.Check.Hold = e.Now.Add(time.Minute) }}, "", true},
		"a webhook that was not tried":  {changes{func(e *evidence.Evidence) { e.Check.Answers = nil }}, "", true},
		"smoke pods of another scheduler": {changes{func(e *evidence.Evidence) {
			for i := range e.Pods {
				e.Pods[i].Scheduler = "default-scheduler"
			}
		}}, "expectation-unmet", false},
		"an install that was cut, and then healed": {changes{func(e *evidence.Evidence) { e.Operations[0].Cut = true }}, "install-failed", false},
	} {
		e := recorded(t, "healthy")
		for _, change := range c.changes {
			change(e)
		}
		if got := Judge(e, nil); outline(got.Findings) != c.causes || len(got.Waiting) > 0 != c.waiting {
			t.Errorf("%s: got %q and waiting for %q, want %q and waiting %t", name, outline(got.Findings), got.Waiting, c.causes, c.waiting)
		}
	}
}

// stalled has a probe of each workload fail now, and one of the cluster's own time out some while ago.
func stalled(message string, ago time.Duration) func(*evidence.Evidence) {
	return func(e *evidence.Evidence) {
		for _, w := range e.Workloads {
			e.Events = append(e.Events, evidence.Event{Owner: w.Ref, Reason: "Unhealthy", Message: "Liveness probe failed: " + message, Last: e.Now})
		}
		e.Stalls = []evidence.Event{{Last: e.Now.Add(-ago)}}
	}
}

func TestTheLabIsNotBlamedOnTheAddon(t *testing.T) {
	for name, c := range map[string]struct {
		recording string
		change    func(*evidence.Evidence)
		trouble   string
	}{
		"a crash on a sick node": {"crashes", func(e *evidence.Evidence) { e.Troubles = []string{"disk pressure"} }, "disk pressure"},
		"a bad document on one":  {"kustomization", func(e *evidence.Evidence) { e.Troubles = []string{"disk pressure"} }, ""},
		"a limit that the node cannot set": {"crashes", func(e *evidence.Evidence) {
			exits := scheduler(e).Exits
			exits[len(exits)-1].Reason, exits[len(exits)-1].Message = "StartError", `error setting cgroup config: failed to write "200000": cpu.cfs_quota_us`
		}, "cannot start"},
		"probes that time out on a starved host": {"crashes", stalled("context deadline exceeded", time.Second), "too slow"},
		"long after the host stalled":            {"crashes", stalled("context deadline exceeded", time.Hour), ""},
		"probes that are refused on one":         {"crashes", stalled("connection refused", time.Second), ""},
		"a schema that cannot be fetched": {"kustomization", func(e *evidence.Evidence) {
			e.Operations[0].Errors = []string{"HTTP request failed for https://example.com/schema.json: no such host"}
		}, "no such host"},
		"a registry that is down":    {"healthy", func(e *evidence.Evidence) { e.Images[0].Unreachable = "429" }, "429"},
		"a kill with no limit":       {"low-limit", func(e *evidence.Evidence) { history(0, 0, 0, 0, 0, 0)(e); scheduler(e).MemoryLimit = "" }, "ran out of memory"},
		"a fault that does not hold": {"pod-webhook", func(e *evidence.Evidence) { e.Faults[0].Targets = append(e.Faults[0].Targets, e.Workloads[1].Ref) }, "did not hold"},
	} {
		e := recorded(t, c.recording)
		c.change(e)
		if got := Judge(e, nil).Trouble; !strings.Contains(got, c.trouble) || c.trouble == "" && got != "" {
			t.Errorf("%s: the trouble is %q, want %q", name, got, c.trouble)
		}
	}
}

func TestIntercepts(t *testing.T) {
	e := recorded(t, "pod-webhook")
	e.Addon.Intercepts = []string{"Pod"}
	if got := Judge(e, nil); len(got.Findings) > 0 {
		t.Errorf("an intercepted kind gives %q", outline(got.Findings))
	}
	refused := slices.IndexFunc(e.Check.Requests, func(r evidence.Request) bool { return r.Error != "" })
	for namespace, want := range map[string]string{"kube-system": "webhook-blocks-unrelated", e.Addon.Namespace: "webhook-blocks-itself"} {
		e.Check.Requests[refused].Object.Namespace = namespace
		if got := outline(Judge(e, nil).Findings); got != want {
			t.Errorf("in %s it gives %q, want %q", namespace, got, want)
		}
	}
}

func TestAnAllowedCauseHidesNoOther(t *testing.T) {
	e := recorded(t, "missing-rule")
	history(time.Second, 0, 0, 0, 0, 0)(e)
	if got := outline(Judge(e, nil).Findings); got != "rbac-denied(crashloop)" {
		t.Errorf("without allow: %q", got)
	}
	if got := outline(Judge(e, []spec.Exception{{Causes: []string{"rbac-denied"}}}).Findings); got != "crashloop ~rbac-denied" {
		t.Errorf("with allow: %q", got)
	}
}

func TestOneFinalizerIsOneDefect(t *testing.T) {
	e := recorded(t, "finalizer")
	held := e.Check.Remains[slices.IndexFunc(e.Check.Remains, func(r evidence.Remain) bool { return r.Kind == "Queue" })]
	for name, finalizers := range map[string][]string{"same": held.Finalizers, "other": {"example.com/other"}} {
		held.Name, held.Finalizers = name, finalizers
		e.Check.Remains = append(e.Check.Remains, held)
	}
	if got := Judge(e, nil).Findings; len(got) != 2 {
		t.Errorf("three objects with two finalizers give %q", outline(got))
	}
}

func TestACutInstallStillShowsASecondCrashloop(t *testing.T) {
	for exits, want := range map[int]string{1: "crashloop", 4: "crashloop? crashloop", 5: "crashloop crashloop"} {
		e := recorded(t, "crashes")
		e.Operations[0].Cut = true
		i := slices.IndexFunc(e.Pods, func(p evidence.Pod) bool { return strings.HasSuffix(p.Owner.Name, "-admission") })
		e.Pods[i].Containers[0].Running, e.Pods[i].Containers[0].Exits = time.Time{}, scheduler(e).Exits[:exits]
		if got := outline(Judge(e, nil).Findings); got != want {
			t.Errorf("%d exits give %q, want %q", exits, got, want)
		}
	}
}
