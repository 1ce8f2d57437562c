package diagnose

import (
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// These tests take a healthy add-on and move one fact across the line that a rule draws.

func serverContainer(e *evidence.Evidence) *evidence.Container { return &e.Pods[0].Containers[0] }

// installed is the healthy add-on in the middle of the check after its install.
func installed() *evidence.Evidence {
	e := healthy()
	e.Check.Names, e.Check.Deadline = []spec.Check{spec.CheckReady, spec.CheckStable, spec.CheckWebhooks}, e.Now.Add(time.Minute)
	e.Check.Answers = []evidence.Answer{{Key: e.Webhooks[0].Key()}}
	e.Check.Lookups = []evidence.Lookup{{Object: evidence.Ref{Kind: "Queue"}, Found: true, Holds: true}}
	e.Served = append(e.Served, evidence.Resource{APIVersion: "policy/v1", Name: "poddisruptionbudgets"})
	return e
}

func crashing(e *evidence.Evidence) { history(time.Second, 0, 0, 0, 0, 0)(e) }

// outline gives the causes in order: "?" marks one that may still heal, "~" a warning, and brackets the consequences.
func outline(findings []Finding) string {
	var parts []string
	for _, f := range findings {
		part := f.Cause
		if f.Warning {
			part = "~" + part
		}
		if !f.Final {
			part += "?"
		}
		if len(f.Consequences) > 0 {
			part += "(" + strings.ReplaceAll(outline(f.Consequences), "?", "") + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

// history gives the server runs that have ended, and then one that has lasted for up.
func history(up time.Duration, runs ...time.Duration) func(*evidence.Evidence) {
	return func(e *evidence.Evidence) {
		c := serverContainer(e)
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
		"up for less than its probe needs":        {changes{history(30 * s), func(e *evidence.Evidence) { serverContainer(e).TimeToKill = time.Minute }}, "", true},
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
				e.Events = append(e.Events, evidence.Event{Object: p.Ref, Reason: "Killing", Message: "Container main failed liveness probe", Last: e.Now})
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
			e.Check.Runs = []evidence.Run{{Purpose: evidence.ForSmoke, Pods: 1, Scheduler: "mine"}}
			e.Pods = append(e.Pods, evidence.Pod{Role: evidence.RoleSmoke, Created: e.Now, Ran: true, Phase: "Succeeded", RunsOnce: true, Scheduler: "default-scheduler"})
		}}, "expectation-unmet", false},
		"an install that was cut, and then healed": {changes{func(e *evidence.Evidence) { e.Operations[0].Cut = true }}, "install-failed", false},
	} {
		e := installed()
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

func TestTheInfrastructureIsNotBlamedOnTheAddon(t *testing.T) {
	sickNode := func(e *evidence.Evidence) { e.Troubles = []string{"disk pressure"} }
	lastExit := func(reason, message string) change {
		return func(e *evidence.Evidence) {
			exits := serverContainer(e).Exits
			exits[len(exits)-1].Reason, exits[len(exits)-1].Message = reason, message
		}
	}
	badDocument := shipping(evidence.Document{File: "templates/a.yaml", Problem: "has no kind"})
	for name, c := range map[string]struct {
		changes []change
		trouble string
	}{
		"a crash on a sick node": {with(crashing, sickNode), "disk pressure"},
		"a bad document on one":  {with(badDocument, sickNode), ""},
		"a limit that the node cannot set": {
			with(crashing, lastExit("StartError", `error setting cgroup config: failed to write "200000": cpu.cfs_quota_us`)), "cannot start",
		},
		"a host that has no kernel key left": {with(crashing, lastExit("StartError", "unable to create session key: disk quota exceeded")), "run out of"},
		"a program that fills its own disk":  {with(crashing, lastExit("Error", "no space left on device")), ""},
		"a command that is not in the image": {with(crashing, lastExit("StartError", `exec: "serve": executable file not found`)), ""},
		"a sandbox that the host cannot make": {with(crashing, func(e *evidence.Evidence) {
			e.Events = append(e.Events, evidence.Event{Reason: "FailedCreatePodSandBox", Message: "too many open files"})
		}), "run out of"},
		"probes that time out on a starved host": {with(crashing, stalled("context deadline exceeded", time.Second)), "too slow"},
		"long after the host stalled":            {with(crashing, stalled("context deadline exceeded", time.Hour)), ""},
		"probes that are refused on one":         {with(crashing, stalled("connection refused", time.Second)), ""},
		"a schema that cannot be fetched":        {with(failing("HTTP request failed for https://example.com/schema.json: no such host")), "no such host"},
		"a registry that is down":                {with(func(e *evidence.Evidence) { e.Images = []evidence.Image{{Unreachable: "429"}} }), "429"},
		"a kill with no limit":                   {with(crashing, lastExit("OOMKilled", "")), "ran out of memory"},
		"a fault that does not hold": {with(func(e *evidence.Evidence) {
			e.Faults = []evidence.Fault{{Kind: spec.AdmissionDown, Start: e.Check.Start, Targets: []evidence.Ref{server}}}
		}), "did not hold"},
	} {
		e := installed()
		for _, change := range c.changes {
			change(e)
		}
		if got := Judge(e, nil).Trouble; !strings.Contains(got, c.trouble) || c.trouble == "" && got != "" {
			t.Errorf("%s: the trouble is %q, want %q", name, got, c.trouble)
		}
	}
}

func TestRootCauses(t *testing.T) {
	stable, denied := checking(spec.CheckStable), call("patch", "apps/v1", 403, 1, 0)
	killed := func(e *evidence.Evidence) {
		serverContainer(e).MemoryLimit, serverContainer(e).Exits[0].Reason = "64Mi", "OOMKilled"
	}
	unpublished := func(e *evidence.Evidence) {
		e.Images = []evidence.Image{{Name: "server:1", Missing: "manifest unknown"}}
	}
	deadAPI := func(e *evidence.Evidence) {
		api := evidence.APIService{Ref: evidence.Ref{Kind: "APIService", Name: "v1.example.com"}, Service: serverService, Message: "no response"}
		e.APIServices, e.Check.Answers = []evidence.APIService{api}, []evidence.Answer{{Key: api.String(), Error: "503"}}
	}
	aside := func(e *evidence.Evidence) { e.Addon.NotUnderTest = true }
	play(t, map[string]scene{
		"a denied call":                      {changes: with(stable, crashing, denied), want: "rbac-denied(crashloop)"},
		"an allowed one hides no other":      {changes: with(stable, crashing, denied), allow: allowed("", "rbac-denied"), want: "crashloop ~rbac-denied"},
		"a low limit":                        {changes: with(stable, crashing, killed), want: "out-of-memory(crashloop)", says: "64Mi"},
		"an image that cannot be had":        {changes: with(checking(spec.CheckReady), serverDown, unpublished), want: "image-missing"},
		"an APIService that is down":         {changes: with(checking(spec.CheckAPIServices), deadAPI), want: "apiservice-unavailable", says: "503"},
		"a prerequisite that works":          {changes: with(aside, denied)},
		"a prerequisite that it brings down": {changes: with(aside, stable, crashing, denied), want: "rbac-denied(crashloop)"},
	})
}

func TestOneFinalizerIsOneDefect(t *testing.T) {
	e := healthy()
	for name, finalizer := range map[string]string{"a": "example.com/one", "b": "example.com/one", "c": "example.com/other"} {
		e.Check.Remains = append(e.Check.Remains, evidence.Leftover{
			Ref: evidence.Ref{Kind: "Queue", Name: name}, Role: evidence.RoleAddon, Deleted: e.Check.Start, Finalizers: []string{finalizer},
		})
	}
	if got := Judge(e, nil).Findings; len(got) != 2 {
		t.Errorf("three objects with two finalizers give %q", outline(got))
	}
}

func TestACutInstallStillShowsASecondCrashloop(t *testing.T) {
	for exits, want := range map[int]string{1: "crashloop", 2: "crashloop crashloop?", 5: "crashloop crashloop"} {
		e := installed()
		crashing(e)
		e.Operations[0].Cut = true
		e.Pods = append(e.Pods, evidence.Pod{
			Role: evidence.RoleAddon, Owner: evidence.Ref{Kind: "Deployment", Name: "second"},
			Containers: []evidence.Container{{Exits: serverContainer(e).Exits[:exits]}},
		})
		if got := outline(Judge(e, nil).Findings); got != want {
			t.Errorf("%d exits give %q, want %q", exits, got, want)
		}
	}
}
