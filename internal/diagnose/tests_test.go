package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

var (
	firstTest  = evidence.Ref{Group: "batch", Kind: "Job", Namespace: "home", Name: "first"}
	secondTest = evidence.Ref{Group: "batch", Kind: "Job", Namespace: "home", Name: "second"}
	chartTests = evidence.Test{Kind: evidence.HelmTest, Start: ago(30), Hooks: []evidence.Ref{firstTest, secondTest}}
)

func tested(test evidence.Test) fact {
	return func(e *evidence.Evidence) { e.Check.Tests = append(e.Check.Tests, test) }
}

func testPod(age int, change func(*evidence.Pod)) fact {
	return func(e *evidence.Evidence) {
		pod := runningPod(firstTest, evidence.RoleTest, age)
		change(&pod)
		e.Pods = append(e.Pods, pod)
	}
}

func podFails(p *evidence.Pod) { p.Failed, p.Phase, p.Ready = true, "Failed", false }

func podWaits(reason string) func(*evidence.Pod) {
	return func(p *evidence.Pod) { p.Phase, p.Ready, p.Containers[0].Waiting = "Pending", false, reason }
}

func installedByCommand(rounds ...[]evidence.Ref) fact {
	return func(e *evidence.Evidence) {
		e.Operations = nil
		for i, appeared := range rounds {
			if i > 0 {
				e.Operations = append(e.Operations, evidence.Operation{Action: evidence.Uninstall, Start: ago(95 - 10*i), End: ago(94 - 10*i)})
			}
			e.Operations = append(e.Operations,
				evidence.Operation{Action: evidence.Install, Start: ago(90 - 10*i), End: ago(89 - 10*i), Unrendered: true, Appeared: appeared})
		}
	}
}

func withFacts(facts ...fact) *evidence.Evidence {
	e := upForAMinute()
	for _, add := range facts {
		add(e)
	}
	return e
}

func TestTheProjectsOwnTestsAndCommands(t *testing.T) {
	failed := chartTests
	failed.Error, failed.EndedOn = "job failed", firstTest
	smoke := evidence.Test{Kind: evidence.SmokeCommand, Program: "./check", Error: "exit status 1", Output: []string{"its last line"}}
	namespace := []evidence.Ref{{Kind: "Namespace", Name: "home"}, {Kind: "ConfigMap", Namespace: "home", Name: "kube-root-ca.crt"}}
	crd := []evidence.Ref{{Kind: "CustomResourceDefinition", Name: "queues"}}
	for name, c := range map[string]struct {
		facts      []fact
		want, says string
	}{
		"tests that pass":      {[]fact{tested(chartTests), tested(evidence.Test{Kind: evidence.StepCommand})}, "", ""},
		"a chart's test fails": {[]fact{tested(failed), testPod(20, podFails)}, "omits test-failed", "log: its own log"},
		"a command fails":      {[]fact{tested(smoke)}, "test-failed", "output: its last line"},
		"a command hangs":      {[]fact{tested(evidence.Test{Error: "signal: killed", TimedOut: true})}, "test-failed", "still running"},
		"a test's pod lacks its image": {[]fact{testPod(20, func(p *evidence.Pod) { p.Containers[0].Image = "absent:1" }), func(e *evidence.Evidence) {
			e.Images = append(e.Images, evidence.Image{Name: "absent:1", Missing: "not found"})
		}}, "", ""},
		"a test's object stays": {[]fact{overdue, func(e *evidence.Evidence) {
			e.Check.Remains = []evidence.Leftover{{Ref: evidence.Ref{Kind: "ClusterRole", Name: "test"}, Role: evidence.RoleTest, ByAddon: true}}
		}}, "", ""},

		"a command installs a workload":    {[]fact{installedByCommand([]evidence.Ref{web})}, "", ""},
		"a command makes only a namespace": {[]fact{installedByCommand(namespace)}, "invalid-document", "nothing of the add-on"},
		"a second install does nothing":    {[]fact{installedByCommand([]evidence.Ref{web}, nil)}, "invalid-document", ""},
		"a second install finds its CRDs":  {[]fact{installedByCommand(crd, nil)}, "", ""},
		"a program that is not there": {[]fact{func(e *evidence.Evidence) {
			e.Operations[0].Errors, e.Operations[0].Failures = []string{"absent"}, []evidence.Failure{{Kind: evidence.NotRun, Message: "absent"}}
		}}, "error install-failed", ""},
	} {
		result := Judge(withFacts(c.facts...), nil)
		if got := verdictOf(result); got != c.want || !strings.Contains(fmt.Sprint(result.Findings), c.says) {
			t.Errorf("%s: got %q, want %q and %q: %+v", name, got, c.want, c.says, result)
		}
	}

	allow := []spec.Exception{{Causes: []string{cause.TestFailed}}}
	if !Judge(withFacts(tested(smoke)), allow).Failed() {
		t.Error("allow covers a failed smoke")
	}
	if Judge(withFacts(tested(failed)), allow).Failed() {
		t.Error("allow does not cover a chart's test")
	}
}

func TestHelmIsStoppedOnlyWhenItWaitsInVain(t *testing.T) {
	exits := func(n int) func(*evidence.Pod) {
		return func(p *evidence.Pod) { p.Containers[0].Exits = slices.Repeat([]evidence.Exit{{Code: 1}}, n) }
	}
	ownRegistry := func(e *evidence.Evidence) { e.Capabilities = spec.Capabilities{spec.RunsPods} }
	for name, c := range map[string]struct {
		facts              []fact
		stuck, unreachable bool
	}{
		"at work":                    {facts: []fact{testPod(25, exits(0))}},
		"restarted twice":            {facts: []fact{testPod(25, exits(2))}},
		"restarted thrice":           {facts: []fact{testPod(25, exits(3))}, stuck: true},
		"a Job's third pod fails":    {facts: slices.Repeat([]fact{testPod(25, podFails)}, 3), stuck: true},
		"the pods of an earlier run": {facts: slices.Repeat([]fact{testPod(40, podFails)}, 3)},
		"a Secret may yet come":      {facts: []fact{testPod(5, podWaits("CreateContainerConfigError: no Secret"))}},
		"a Secret never comes":       {facts: []fact{testPod(25, podWaits("CreateContainerConfigError: no Secret"))}, stuck: true},
		"no such image":              {facts: []fact{ownRegistry, testPod(5, podWaits("ErrImagePull: not found"))}, stuck: true},
		"no way to the registry":     {[]fact{ownRegistry, testPod(5, podWaits("ErrImagePull: no such host"))}, true, true},
	} {
		if got, stuck := FindStuckTest(withFacts(c.facts...), chartTests); stuck != c.stuck || got.Unreachable != c.unreachable {
			t.Errorf("%s: got %t, %+v", name, stuck, got)
		}
	}
}
