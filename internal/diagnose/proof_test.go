package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// These tests start from an add-on that has been up for a minute, and add one fact to the evidence.

var (
	provedAt = time.Date(2026, 1, 1, 0, 10, 0, 0, time.UTC)
	web      = evidence.Ref{Group: "apps", Kind: "Deployment", Namespace: "home", Name: "web"}
	nightly  = evidence.Ref{Group: "batch", Kind: "CronJob", Namespace: "home", Name: "nightly"}
	smokeJob = evidence.Ref{Group: "batch", Kind: "Job", Namespace: "smoke", Name: "work"}
)

func ago(seconds int) time.Time { return provedAt.Add(-time.Duration(seconds) * time.Second) }

func runningPod(owner evidence.Ref, role evidence.Role, age int) evidence.Pod {
	return evidence.Pod{
		Ref: evidence.Ref{Kind: "Pod", Namespace: owner.Namespace, Name: owner.Name + "-0"}, Owner: owner, Role: role,
		Labels: map[string]string{"app": owner.Name}, Node: "node", IP: "10.0.0.5", Phase: "Running", Ready: true, Ran: true,
		RunsOnce: owner.Group == "batch", Created: ago(age),
		Containers: []evidence.Container{{Name: "main", Image: "app:1", ImageID: "sha256:new", Running: ago(age), Log: []string{"its own log"}}},
	}
}

func upForAMinute() *evidence.Evidence {
	pod := runningPod(web, evidence.RoleAddon, 60)
	return &evidence.Evidence{
		Now: provedAt, Minor: 34, Addon: evidence.Addon{Release: "web", Namespace: "home"},
		Capabilities: spec.Capabilities{spec.RunsPods, spec.NodeAccess, spec.AuditLog, spec.PullsFromMirror, spec.Disposable},
		Operations:   []evidence.Operation{{Action: evidence.Install, Start: ago(70), End: ago(65), Documents: []evidence.Document{{Ref: web, APIVersion: "apps/v1"}}}},
		Served:       evidence.Served{{APIVersion: "apps/v1", Kind: "Deployment", Name: "deployments"}},
		Check:        evidence.Check{Names: []spec.Check{spec.CheckReady, spec.CheckStable, spec.CheckServices}, Start: ago(65), Deadline: ago(-60)},
		Workloads:    []evidence.Workload{{Ref: web, Ready: true, Replicas: 1, Labels: pod.Labels, Images: map[string]string{"main": "app:1"}}},
		Pods:         []evidence.Pod{pod},
		Images:       []evidence.Image{{Name: "app:1", Origin: evidence.FromOverride, Digest: "sha256:new"}},
	}
}

type fact func(*evidence.Evidence)

func overdue(e *evidence.Evidence) { e.Check.Deadline = ago(1) }

func workload(w evidence.Workload) fact {
	return func(e *evidence.Evidence) { w.Ready = true; e.Workloads = append(e.Workloads, w) }
}

// dialled gives the add-on a Service with a port for each outcome: "ok", "refused", "hung" or "untried".
func dialled(outcomes ...string) fact {
	return func(e *evidence.Evidence) {
		s := evidence.Service{Ref: evidence.Ref{Kind: "Service", Namespace: "home", Name: "web"}, Selector: e.Pods[0].Labels, Targets: map[int32]string{}}
		for i := range int32(len(outcomes)) {
			s.TCP, s.Targets[80+i] = append(s.TCP, 80+i), fmt.Sprint(8080+i)
		}
		e.Services = append(e.Services, s)
		for i, endpoint := range e.Endpoints() {
			if outcome := outcomes[i]; outcome != "untried" {
				e.Check.Dials = append(e.Check.Dials, evidence.Dial{Endpoint: endpoint, Error: strings.TrimPrefix(outcome, "ok"), Hung: outcome == "hung"})
			}
		}
	}
}

func smoked(change func(*evidence.Pod)) fact {
	return func(e *evidence.Evidence) {
		pod := runningPod(smokeJob, evidence.RoleSmoke, 5)
		change(&pod)
		e.Pods = append(e.Pods, pod)
		e.Check.Runs = append(e.Check.Runs, evidence.Run{Purpose: evidence.ForSmoke, Object: smokeJob, Pods: 1, Since: ago(10)})
	}
}

func cronRan(age int, job evidence.Workload) fact {
	return func(e *evidence.Evidence) {
		job.Ref = evidence.Ref{Kind: "Job", Name: "run"}
		e.Workloads = append(e.Workloads, evidence.Workload{Ref: nightly, Ready: true, Runs: []evidence.Workload{job}})
		e.Pods = append(e.Pods, runningPod(nightly, evidence.RoleAddon, age))
		e.Check.CronRuns = append(e.Check.CronRuns, evidence.CronRun{CronJob: nightly, Job: job.Ref, Since: ago(age)})
	}
}

func pendingClaim(reason string) fact {
	return func(e *evidence.Evidence) {
		claim := evidence.Ref{Kind: "PersistentVolumeClaim", Namespace: "home", Name: "data"}
		e.Claims = append(e.Claims, evidence.Claim{Ref: claim, Created: ago(60)})
		e.Events = append(e.Events, evidence.Event{Object: claim, Owner: claim, Reason: reason})
	}
}

func discovered(count, first, last int, pauses ...float64) fact {
	return func(e *evidence.Evidence) {
		e.Calls = append(e.Calls, evidence.Call{
			Account: evidence.Ref{Namespace: "home"}, Pod: "web-0", Verb: "get", APIVersion: "example.com/v1", Path: "/apis/example.com/v1",
			Code: 404, Count: count, First: ago(first), Last: ago(last), Pauses: pauses,
		})
	}
}

func absentOfUnservedKind(e *evidence.Evidence) {
	e.Check.Lookups = []evidence.Lookup{{Object: evidence.Ref{Kind: "Qeue"}, APIVersion: "example.com/v1", Absent: true, Unserved: true}}
}

func staleSmoke(e *evidence.Evidence) {
	e.Check.Lookups = []evidence.Lookup{{Object: smokeJob, Smoke: true, Stale: true, Found: true, State: "finalizers: [example.com/drain]"}}
}

// verdictOf sums up a result: "~" marks a warning and "?" a finding that may still heal.
func verdictOf(r Result) string {
	var parts []string
	for _, f := range r.Findings {
		parts = append(parts, map[bool]string{true: "~"}[f.Warning]+f.Cause+map[bool]string{false: "?"}[f.Final])
	}
	for word, applies := range map[string]bool{"waits": len(r.Waiting) > 0, "omits": len(r.NotExercised) > 0, "error": r.Trouble != ""} {
		if applies {
			parts = append(parts, word)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

func TestAPassRestsOnWhatWasSeen(t *testing.T) {
	failed := func(p *evidence.Pod) { p.Failed, p.Phase, p.Ready = true, "Failed", false }
	lasting := func(p *evidence.Pod) { p.RunsOnce = false }
	for name, c := range map[string]struct {
		facts      []fact
		want, says string
	}{
		"nothing amiss": {},

		"no replicas":              {[]fact{workload(evidence.Workload{Ref: evidence.Ref{Kind: "Deployment"}, Idle: true})}, "~never-ran", "no replicas"},
		"no matching node":         {[]fact{workload(evidence.Workload{Ref: evidence.Ref{Kind: "DaemonSet"}, Idle: true})}, "~never-ran", "No node matches"},
		"a suspended CronJob":      {[]fact{workload(evidence.Workload{Ref: nightly, Idle: true})}, "~never-ran", "suspended"},
		"another OS":               {[]fact{workload(evidence.Workload{Ref: evidence.Ref{Kind: "DaemonSet"}, Idle: true, Windows: true})}, "omits", ""},
		"scaled down after it ran": {[]fact{func(e *evidence.Evidence) { e.Workloads[0].Idle = true }}, "", ""},
		"a rollout that never came": {[]fact{func(e *evidence.Evidence) {
			e.Workloads[0].Images["main"], e.Pods[0].Created = "app:2", ago(100)
		}}, "~never-ran", "release before"},

		"another build": {[]fact{func(e *evidence.Evidence) { e.Pods[0].Containers[0].ImageID = "sha256:old" }}, "error", ""},
		"the same build under another digest": {[]fact{func(e *evidence.Evidence) {
			e.Pods[0].Containers[0].ImageID, e.Images[0].Aliases = "sha256:old", []string{"sha256:old"}
		}}, "", ""},

		"a port that answers":      {[]fact{dialled("ok")}, "", ""},
		"a port yet to be dialled": {[]fact{dialled("untried")}, "waits", ""},
		"a port that may yet open": {[]fact{dialled("refused")}, "service-unreachable?", ""},
		"a port that never opens":  {[]fact{dialled("refused"), overdue}, "service-unreachable", "port 80 leads to port 8080"},
		"a spare port":             {[]fact{dialled("ok", "refused")}, "~service-unreachable", "port 81"},
		"a port behind a policy":   {[]fact{dialled("hung")}, "omits", ""},

		"a smoke pod that failed":     {[]fact{smoked(failed)}, "expectation-unmet", "its own log"},
		"a smoke pod at work":         {[]fact{smoked(func(*evidence.Pod) {})}, "waits", ""},
		"a smoke pod that never ends": {[]fact{smoked(func(*evidence.Pod) {}), overdue}, "omits", ""},
		"a smoke pod that succeeded":  {[]fact{smoked(func(p *evidence.Pod) { p.Phase = "Succeeded" })}, "", ""},
		"a smoke pod that sleeps":     {[]fact{smoked(func(p *evidence.Pod) { p.Containers[0].Sleeps = true })}, "", ""},
		"a smoke server, just up":     {[]fact{smoked(lasting)}, "waits", ""},
		"a smoke server, not ready":   {[]fact{smoked(func(p *evidence.Pod) { lasting(p); p.Ready = false }), overdue}, "expectation-unmet", "not become ready"},
		"a smoke server that exits": {[]fact{smoked(func(p *evidence.Pod) {
			p.RunsOnce, p.Containers[0].Exits = false, slices.Repeat([]evidence.Exit{{Code: 1}}, 3)
		})}, "expectation-unmet", "keeps exiting"},
		"a smoke Job past its deadline": {[]fact{smoked(func(p *evidence.Pod) { p.Deleted = ago(1) }), func(e *evidence.Evidence) {
			e.SmokeJobs = []evidence.Workload{{Ref: smokeJob, Created: ago(8), Failed: true, Status: "DeadlineExceeded"}}
		}}, "expectation-unmet", "its own log"},
		"a smoke workload on its way out": {[]fact{staleSmoke}, "expectation-unmet?", ""},
		"a smoke workload that stays":     {[]fact{staleSmoke, overdue}, "expectation-unmet", "cannot run again"},

		"a CronJob's run at work":  {[]fact{cronRan(5, evidence.Workload{})}, "waits", ""},
		"a CronJob's long run":     {[]fact{cronRan(61, evidence.Workload{})}, "omits", ""},
		"a CronJob's run succeeds": {[]fact{cronRan(5, evidence.Workload{Ready: true})}, "", ""},
		"a CronJob's run fails":    {[]fact{cronRan(5, evidence.Workload{Failed: true})}, "~not-ready", "its own log"},

		"a claim that nothing binds": {[]fact{pendingClaim("ProvisioningFailed")}, "~missing-prerequisite", "ProvisioningFailed"},
		"a claim for a shared volume": {[]fact{pendingClaim("ProvisioningFailed"), func(e *evidence.Evidence) {
			e.Events[len(e.Events)-1].Message = "NodePath only supports ReadWriteOnce and ReadWriteOncePod (1.22+) access modes"
		}}, "error ~missing-prerequisite", ""},
		"a claim that waits for its pod": {[]fact{pendingClaim("WaitForFirstConsumer")}, "", ""},

		"one look at an absent API":     {[]fact{discovered(1, 50, 50)}, "", ""},
		"a first look, moments ago":     {[]fact{discovered(1, 5, 5)}, "waits", ""},
		"a look at it every 10 seconds": {[]fact{discovered(3, 25, 5)}, "runtime-api-unserved", "no CRD is installed"},
		"the same after a first look":   {[]fact{discovered(4, 26, 5, 4, 10, 10)}, "runtime-api-unserved", "no CRD is installed"},
		"bursts that may get rarer":     {[]fact{discovered(30, 25, 9, 1.1, 3.4, 7.4)}, "waits", ""},
		"and that do":                   {[]fact{discovered(35, 41, 9, 1.1, 3.4, 7.4, 15.4)}, "omits", ""},
		"or that keep their pace":       {[]fact{discovered(5, 39, 5, 4, 10)}, "runtime-api-unserved", "no CRD is installed"},
		"a run whose looks are blurred": {[]fact{discovered(5, 55, 40, 1, 2, 4, 8), discovered(6, 39, 14, 1.4, 9)}, "omits", ""},
		"ever rarer looks":              {[]fact{discovered(5, 25, 10, 1, 2, 4, 8)}, "omits", ""},
		"until its CRD came": {[]fact{discovered(3, 25, 5), func(e *evidence.Evidence) {
			e.Served = append(e.Served, evidence.Resource{APIVersion: "example.com/v1", Kind: "Queue", Name: "queues"})
		}}, "", ""},

		"an absent object of a misspelt kind": {[]fact{absentOfUnservedKind, overdue}, "expectation-unmet", "no kind Qeue"},
		"an absent object whose CRD has gone": {[]fact{absentOfUnservedKind, func(e *evidence.Evidence) {
			e.Withdrawn = evidence.Served{{APIVersion: "example.com/v1", Kind: "Qeue"}}
		}}, "", ""},
	} {
		e := upForAMinute()
		for _, add := range c.facts {
			add(e)
		}
		result := Judge(e, nil)
		if got := verdictOf(result); got != c.want {
			t.Errorf("%s: got %q, want %q: %+v", name, got, c.want, result)
		} else if said := fmt.Sprint(result.Findings); !strings.Contains(said, c.says) {
			t.Errorf("%s: %s does not say %q", name, said, c.says)
		}
	}
}

func TestAllowNeverStandsInForProof(t *testing.T) {
	allow := []spec.Exception{{Causes: []string{cause.ExpectationUnmet}}}
	for name, facts := range map[string][]fact{
		"a misspelt kind": {absentOfUnservedKind, overdue},
		"a stale smoke":   {staleSmoke, overdue},
		"a failed smoke":  {smoked(func(p *evidence.Pod) { p.Failed = true })},
		"a check that was not made": {func(e *evidence.Evidence) {
			e.Operations[0].Withheld, e.Operations[0].Cut, e.Check.Pending = "issuer", true, []string{"the smoke workload"}
		}},
	} {
		e := upForAMinute()
		for _, add := range facts {
			add(e)
		}
		if result := Judge(e, allow); !result.Failed() {
			t.Errorf("%s passes: %+v", name, result)
		}
	}
}

func TestWhatHadToHoldThroughoutCannotHeal(t *testing.T) {
	broken, healed := upForAMinute(), upForAMinute()
	broken.Workloads[0].Ready = false
	broken.Check.Hold, healed.Check.Hold = ago(-30), ago(-30)
	var watch Watch
	if watch.See(broken) || !watch.See(healed) || !watch.Result.Failed() || watch.Evidence != broken {
		t.Errorf("got %+v", watch.Result)
	}
}

func TestAStepGoesOnUntilTheProbesHaveHadAServingAddon(t *testing.T) {
	watch := Watch{Result: Result{Serving: false}, Evidence: upForAMinute()}
	if watch.See(upForAMinute()) || !watch.See(upForAMinute()) {
		t.Error("the step must end at the second judgement that finds the add-on serving")
	}
}
