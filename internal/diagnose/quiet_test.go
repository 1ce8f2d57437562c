package diagnose

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// A trial is the add-on of upForAMinute with some more facts, and what the judge should make of it.
type trial struct {
	facts      []fact
	want, says string
}

func facts(list ...fact) []fact { return list }

func try(t *testing.T, trials map[string]trial, allow ...spec.Exception) {
	t.Helper()
	for name, c := range trials {
		e := upForAMinute()
		for _, add := range c.facts {
			add(e)
		}
		result := Judge(e, allow)
		said := fmt.Sprint(result.Findings, result.NotExercised, result.Waiting, result.Kept)
		if got := verdictOf(result); got != c.want || !strings.Contains(said, c.says) {
			t.Errorf("%s: got %q, want %q and the words %q: %s", name, got, c.want, c.says, said)
		}
	}
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func container(change func(*evidence.Container)) fact {
	return func(e *evidence.Evidence) { change(serverContainer(e)) }
}

// aged makes the install and its pod that many seconds old.
func aged(age int) fact {
	return func(e *evidence.Evidence) {
		e.Progress = ago(age)
		e.Check.Start = ago(age)
		e.Operations[0].Start = ago(age + 1)
		e.Pods[0].Created = ago(age)
		serverContainer(e).Running = ago(age)
	}
}

func notReady(e *evidence.Evidence) { serverDown(e) }

func listensOn(sockets ...string) fact {
	return container(func(c *evidence.Container) {
		c.Activity = &evidence.Activity{Since: ago(15)}
		for _, s := range sockets {
			c.Activity.Sockets = append(c.Activity.Sockets, netip.MustParseAddrPort(s))
		}
	})
}

func computing(e *evidence.Evidence) { serverContainer(e).Activity.Busy = ago(2) }

func grace(n int) fact { return container(func(c *evidence.Container) { c.Grace = seconds(n) }) }

// exited ends each run of the container at once, that many seconds ago.
func exited(ages ...int) fact {
	return container(func(c *evidence.Container) {
		c.Running = time.Time{}
		for _, age := range ages {
			c.Exits = append(c.Exits, evidence.Exit{Started: ago(age), Finished: ago(age), Code: 1})
		}
	})
}

func event(reason, message string, age int) fact {
	return func(e *evidence.Evidence) {
		e.Events = append(e.Events, evidence.Event{Object: e.Pods[0].Ref, Owner: web, Reason: reason, Message: message, Last: ago(age)})
	}
}

// neighbour adds the pod of another workload.
func neighbour(change func(*evidence.Pod)) fact {
	return func(e *evidence.Evidence) {
		pod := runningPod(evidence.Ref{Group: "apps", Kind: "Deployment", Namespace: "home", Name: "store"}, evidence.RoleAddon, 60)
		change(&pod)
		e.Pods = append(e.Pods, pod)
	}
}

func TestAPodIsGivenUpOnceNothingCanMendIt(t *testing.T) {
	starting := neighbour(func(p *evidence.Pod) { p.Ready = false })
	readyAgo := func(age int) fact { return neighbour(func(p *evidence.Pod) { p.ReadySince = ago(age) }) }
	waits := func(reason string) fact {
		return container(func(c *evidence.Container) { *c = evidence.Container{Name: "main", Waiting: reason} })
	}
	noSecret := waits(`CreateContainerConfigError: secret "token" not found`)
	noVolume := event("FailedMount", `MountVolume.SetUp failed for volume "tls" : secret "tls" not found`, 10)
	secretCame := func(e *evidence.Evidence) { e.Pods[0].SecretChanged = ago(40) }
	starved := func(e *evidence.Evidence) { e.Stalls = []evidence.Event{{Last: ago(10)}} }
	probed := container(func(c *evidence.Container) { c.ReadinessPort = 8081 })
	answered := func(code string) fact {
		return event("Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: "+code, 1)
	}
	attempts := func(ages ...int) fact {
		return func(e *evidence.Evidence) {
			job := evidence.Ref{Group: "batch", Kind: "Job", Namespace: "home", Name: "migrate"}
			e.Workloads = append(e.Workloads, evidence.Workload{Ref: job})
			for _, age := range ages {
				pod := runningPod(job, evidence.RoleAddon, age)
				pod.Failed, pod.Ready, pod.Phase = true, false, "Failed"
				e.Pods = append(e.Pods, pod)
			}
		}
	}
	try(t, map[string]trial{
		"a program that exits at once":       {facts(aged(31), notReady, exited(30, 29, 17)), "crashloop", "3 times"},
		"before half a minute":               {facts(aged(25), notReady, exited(24, 23, 11)), "crashloop?", ""},
		"after only two exits":               {facts(aged(31), notReady, exited(30, 29)), "crashloop?", ""},
		"while another part starts":          {facts(aged(31), notReady, exited(30, 29, 17), starting), "crashloop?", ""},
		"not tried since another came up":    {facts(notReady, exited(59, 58, 45), readyAgo(35)), "crashloop?", ""},
		"tried again since another came up":  {facts(notReady, exited(59, 58, 45, 20), readyAgo(35)), "crashloop", ""},
		"five exits beside a slow starter":   {facts(notReady, exited(59, 58, 45, 25, 1), neighbour(startsSlowly)), "crashloop?", ""},
		"a missing Secret":                   {facts(aged(31), notReady, noSecret), "not-ready", `cannot be started: secret "token" not found`},
		"one that another part may yet make": {facts(aged(31), notReady, noSecret, starting), "not-ready?", ""},
		"a missing volume":                   {facts(aged(31), notReady, waits("ContainerCreating"), noVolume), "not-ready", `"tls" not found`},
		"one whose Secret has come since":    {facts(notReady, waits("ContainerCreating"), noVolume, secretCame), "not-ready?", ""},
		"a pod that is still being made":     {facts(notReady, waits("ContainerCreating")), "not-ready?", ""},
		"a probe of the wrong port":          {facts(notReady, probed, listensOn("[::]:8080")), "not-ready", "asks port 8081, and it listens on port 8080"},
		"a probe of a port on loopback":      {facts(notReady, probed, listensOn("127.0.0.1:8081")), "not-ready", "127.0.0.1:8081"},
		"a probe of the wrong path":          {facts(notReady, probed, listensOn("[::]:8081"), answered("404")), "not-ready", "the path"},
		"a program that says not yet":        {facts(notReady, probed, listensOn("[::]:8081"), answered("503")), "not-ready?", ""},
		"a slow starter with no port open":   {facts(notReady, probed, listensOn()), "not-ready?", ""},
		"one that is computing":              {facts(notReady, probed, listensOn("[::]:8080"), computing), "not-ready?", ""},
		"one whose probes allow it the time": {facts(notReady, probed, listensOn("[::]:8080"), grace(90)), "not-ready?", ""},
		"one whose certificate is on its way": {
			facts(notReady, probed, listensOn("[::]:8080"), secretCame), "not-ready?", "",
		},
		"one on a starved node":                {facts(notReady, probed, listensOn("[::]:8080"), starved), "not-ready?", ""},
		"one whose node is closed to Seatrial": {facts(notReady, probed), "not-ready?", ""},
		"a Job that has failed three times":    {facts(attempts(58, 45, 22)), "not-ready", ""},
		"a Job that has failed twice":          {facts(attempts(58, 45)), "not-ready?", ""},
	})
}

func startsSlowly(p *evidence.Pod) {
	p.Ready = false
	p.Containers[0].Grace = 5 * time.Minute
}

func TestAnAllowedFindingDoesNotWaitOutTheTimeout(t *testing.T) {
	try(t, map[string]trial{
		"after half a minute": {facts(aged(31), dialled("refused")), "~service-unreachable", ""},
		"before that":         {facts(aged(25), dialled("refused")), "service-unreachable?", ""},
	}, spec.Exception{Causes: []string{cause.ServiceUnreachable}})
}

func TestTheLivenessProbeIsAskedAndNotWaitedFor(t *testing.T) {
	asked := func(result evidence.ProbeResult) fact {
		return func(e *evidence.Evidence) {
			serverContainer(e).TimeToKill = seconds(101)
			l := evidence.Liveness{Pod: e.Pods[0].Ref, Container: "main", At: ago(0), Result: result, Error: "what it said"}
			if result.Failure() {
				l.FailingSince = ago(10)
			}
			e.Check.Liveness = []evidence.Liveness{l}
		}
	}
	gated := container(func(c *evidence.Container) { c.TimeToReady = seconds(41) })
	failedForKubelet := func(age int) fact { return event("Unhealthy", "Liveness probe failed: timeout", age) }
	passingSince := func(age int) fact { return func(e *evidence.Evidence) { e.Check.Liveness[0].PassingSince = ago(age) } }
	killed := event("Killing", "Container main failed liveness probe, will be restarted", 41)
	passed, refused := asked(evidence.ProbePassed), asked(evidence.ProbeRefused)
	try(t, map[string]trial{
		"it has passed":                     {facts(aged(20), passed), "", ""},
		"but the pod is younger":            {facts(aged(19), passed), "waits", "20s"},
		"it could not be asked":             {facts(aged(20), asked(evidence.ProbeUnknown)), "waits", "1m41s"},
		"the kubelet's first try":           {facts(aged(20), passed, failedForKubelet(19)), "", ""},
		"the kubelet gets other things":     {facts(aged(20), passed, failedForKubelet(2)), "waits", "1m41s"},
		"only until the program was up":     {facts(passed, failedForKubelet(30), passingSince(10)), "", ""},
		"it keeps failing":                  {facts(aged(31), refused, gated), "crashloop", "what it said"},
		"but has just begun to":             {facts(aged(20), refused, gated), "crashloop?", ""},
		"within its initial delay":          {facts(aged(31), refused, gated, grace(60)), "waits", ""},
		"on a path that there is not":       {facts(aged(31), asked(evidence.ProbeNotFound), gated, grace(60)), "crashloop", ""},
		"on the wrong port":                 {facts(aged(31), refused, listensOn("[::]:8080")), "crashloop", "port 8080"},
		"in a slow starter":                 {facts(refused, listensOn()), "waits", ""},
		"that has used up its time":         {facts(aged(102), refused, listensOn()), "crashloop", ""},
		"that is computing":                 {facts(refused, listensOn("[::]:9090"), computing), "crashloop?", ""},
		"as another part comes up":          {facts(refused, gated, neighbour(func(p *evidence.Pod) { p.ReadySince = ago(2) })), "crashloop?", ""},
		"in the release before":             {facts(refused, gated, func(e *evidence.Evidence) { e.Addon.NotUnderTest = true }), "", ""},
		"after the first kill":              {facts(refused, notReady, exited(40), killed), "crashloop", "liveness probe"},
		"in a program that exits by itself": {facts(refused, notReady, exited(59, 58, 45)), "crashloop", "has exited 3 times"},
		"it cannot be made":                 {facts(aged(20), asked(evidence.ProbeBroken)), "~not-ready", "never restart"},
	})
}

func TestHowLongAContainerIsWatched(t *testing.T) {
	forRelease := func(e *evidence.Evidence) { e.Check.Watch = seconds(150) }
	older := func(e *evidence.Evidence) { e.Addon.NotUnderTest = true }
	rolledBack := func(e *evidence.Evidence) { e.Operations[0].Action = evidence.Rollback }
	try(t, map[string]trial{
		"for a release":        {facts(aged(149), forRelease), "waits", "2m30s"},
		"one that has settled": {facts(forRelease, history(seconds(30), 0, 0)), "waits ~restarted", "2m30s"},
		"and no longer":        {facts(aged(150), forRelease), "", ""},
		"the release before":   {facts(aged(1), older), "", ""},
		"and after a rollback": {facts(aged(1), older, rolledBack), "waits", ""},
	})
	e := upForAMinute()
	aged(19)(e)
	neighbour(func(*evidence.Pod) {})(e)
	if got := Judge(e, nil); got.Watched != seconds(19) || got.WatchLeft != time.Second {
		t.Errorf("the youngest container was watched for %s, and %s are left", got.Watched, got.WatchLeft)
	}
}

func TestAContainerThatIsDownHasNotBeenSeenToStayUp(t *testing.T) {
	e := upForAMinute()
	exited(5)(e)
	neighbour(func(*evidence.Pod) {})(e)
	if got := Judge(e, nil).Watched; got != 0 {
		t.Errorf("all containers are said to have stayed up for %s", got)
	}
}

func TestAHostWithNoRoomIsNotTheAddonsFault(t *testing.T) {
	const full = "0/1 nodes are available: 1 Insufficient cpu."
	for name, c := range map[string]struct {
		message   string
		ranBefore bool
		trouble   bool
	}{
		"a replacement":             {full, true, true},
		"the first pod":             {full, false, false},
		"one that no node can take": {"0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.", true, false},
	} {
		e := upForAMinute()
		overdue(e)
		pending := evidence.Pod{
			Ref: evidence.Ref{Kind: "Pod", Namespace: "home", Name: "web-1"}, Owner: web, Role: evidence.RoleAddon,
			Phase: "Pending", Message: c.message, Created: ago(60),
		}
		e.Workloads[0].Ready = false
		e.Pods[0].Deleted, e.Pods[0].Gone = ago(61), true
		if !c.ranBefore {
			e.Pods = nil
		}
		e.Pods = append(e.Pods, pending)
		result := Judge(e, nil)
		if got := strings.Contains(result.Trouble, "too small"); got != c.trouble || result.Findings[0].Cause != "unschedulable" {
			t.Errorf("%s: got the trouble %q, and %v", name, result.Trouble, result.Findings)
		}
	}
}
