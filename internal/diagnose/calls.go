package diagnose

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A read persists once it has failed this often, over this long. A program that only probes for a feature stops sooner.
const (
	persistentCount = 3
	persistentSpan  = 10 * time.Second
	// longestRetry is about the longest that client-go waits between the attempts up to that span.
	// See https://github.com/kubernetes/client-go/blob/v0.37.2/tools/cache/reflector.go
	longestRetry = 15 * time.Second
)

// callPatience is how long a missing API or role binding has to turn up.
const callPatience = 20 * time.Second

// calls reads the audit log for APIs that the add-on calls and the cluster does not serve, allow or mean to keep.
func calls(j *judgement) {
	// An uninstall removes roles and APIs in any order, so calls may fail during it.
	if j.withheld() || j.Latest().Action == evidence.Uninstall {
		return
	}
	denied := map[evidence.Ref][]evidence.Call{}
	var order []evidence.Ref
	var optional []string
	for _, call := range j.Calls {
		workload, _ := j.RunsAs(call)
		resource, _, _ := strings.Cut(call.Resource, "/")
		switch {
		case call.Deprecated:
			j.add(deprecated(workload, call))
		case call.Succeeded || j.excusedAt(call.Last):
		case j.unserved(call, resource) && j.doesWithout(call):
			optional = append(optional, call.APIVersion)
		case j.unserved(call, resource) && j.mayBackOff(call):
			j.wait(fmt.Sprintf("%s may do without %s", workload, call.APIVersion))
		case j.unserved(call, resource) && j.counts(workload, call):
			j.add(j.unservedCall(workload, call, resource))
		case call.Forbidden && j.counts(workload, call):
			order = append(order, workload)
			denied[workload] = append(denied[workload], call)
		}
	}
	for _, workload := range lists.Unique(order) {
		j.add(j.deniedCalls(workload, denied[workload]))
	}
	if slices.Sort(optional); len(optional) > 0 {
		j.skip("its work with APIs that it looks for and does without: " + strings.Join(slices.Compact(optional), ", "))
	}
}

// doesWithout reports whether any run of the program has backed off from an API. A stall can blur the pauses of a single one.
func (j *judgement) doesWithout(call evidence.Call) bool {
	workload, _ := j.RunsAs(call)
	return slices.ContainsFunc(j.Calls, func(other evidence.Call) bool {
		if other.Path != call.Path || !backsOff(other) {
			return false
		}
		same, _ := j.RunsAs(other)
		return same == workload
	})
}

// backsOff reports whether the pauses between the looks at an absent API have about doubled twice in a row.
// That is a program which can wait for ever. One that cannot start without the API asks at a steady pace until it exits.
func backsOff(call evidence.Call) bool {
	for i := 2; i < len(call.Pauses); i++ {
		if doubles(call, i-1) && doubles(call, i) {
			return true
		}
	}
	return false
}

func doubles(call evidence.Call, i int) bool {
	return call.Pauses[i] > 1.4*call.Pauses[i-1] && call.Pauses[i] < 3*call.Pauses[i-1]
}

// mayBackOff reports whether the last pause has doubled, and the next look is still to show whether that goes on.
func (j *judgement) mayBackOff(call evidence.Call) bool {
	last := len(call.Pauses) - 1
	if last < 1 || !doubles(call, last) || j.expired() {
		return false
	}
	// Doubling pauses add up to twice the last, and the next is as long again.
	limit := time.Duration(3 * call.Pauses[last] * float64(time.Second))
	return call.Last.Sub(call.First) < limit && j.Now.Sub(call.Last) < limit
}

// unserved reports whether a call went to a resource, or to the discovery document of an API, that is still absent.
func (j *judgement) unserved(call evidence.Call, resource string) bool {
	if !call.Discovery() {
		return call.Code == http.StatusNotFound && !j.Served.Has(call.APIVersion, resource)
	}
	return !slices.ContainsFunc(j.Served, func(r evidence.Resource) bool {
		return r.APIVersion == call.APIVersion || r.GVR().Group == call.APIVersion
	})
}

// counts reports whether a failed call is a write or persists, and waits to see where that is not clear yet.
func (j *judgement) counts(workload evidence.Ref, call evidence.Call) bool {
	persists := call.Count >= persistentCount && call.Last.Sub(call.First) >= persistentSpan
	if call.Write() || persists {
		return true
	}
	// A controller that waits for a CRD asks only every 10 s, so even its first look may be followed by more.
	retrying := (call.Count > 1 || call.Discovery()) && j.Now.Sub(call.Last) < longestRetry
	if retrying && !j.expired() {
		j.wait(fmt.Sprintf("%s may give up on %s %s", workload, call.Verb, cmp.Or(call.Resource, call.Path)))
	}
	return false
}

func auditLine(call evidence.Call) Line {
	line := fmt.Sprintf("%s %s → %d", call.Verb, call.Path, call.Code)
	if call.Count > 1 {
		line += ", " + times(call.Count)
	}
	return Line{"audit", line}
}

func (j *judgement) unservedCall(workload evidence.Ref, call evidence.Call, resource string) Finding {
	why, hint := j.whyUnserved(call.APIVersion, resource)
	group, _, _ := strings.Cut(call.APIVersion, "/")
	if !j.builtIn(group) && len(j.Served.Versions(group, resource)) == 0 {
		why = "for which no CRD is installed"
		provider := cmp.Or(spec.Provider(group), "the project that provides it")
		hint = fmt.Sprintf("ship the CRD, list %s under requires, or ask for it only once", provider)
	}
	f := Finding{
		Cause: cause.RuntimeAPIUnserved, Object: workload, about: []evidence.Ref{workload}, patience: callPatience, since: call.First,
		Message: fmt.Sprintf("It calls %s, %s", call.APIVersion, why), Evidence: []Line{auditLine(call)}, Hint: hint,
		Warning: workload.Kind == "CronJob", Details: []string{call.APIVersion + " " + resource},
	}
	if strings.HasSuffix(resource, "webhookconfigurations") && call.Write() {
		f.Message += ", so its webhooks were never registered"
	}
	f.Message += "."
	ready := slices.ContainsFunc(j.Workloads, func(w evidence.Workload) bool { return w.Ref == workload && w.Ready })
	if ready && !strings.HasSuffix(workload.Kind, "Job") {
		f.Message += " Its pods are Ready all the same."
	}
	return f
}

func (j *judgement) deniedCalls(workload evidence.Ref, denied []evidence.Call) Finding {
	f := Finding{Cause: cause.RBACDenied, Object: workload, about: []evidence.Ref{workload}, patience: callPatience, since: denied[0].First}
	f.Warning = workload.Kind == "CronJob" // like any failure of a run
	for _, call := range denied {
		right := call.Verb + " " + call.Resource
		if group := (evidence.Resource{APIVersion: call.APIVersion}).GVR().Group; group != "" {
			right += " (" + group + ")"
		}
		if !slices.Contains(f.Details, right) {
			f.Details = append(f.Details, right)
			f.Evidence = append(f.Evidence, auditLine(call))
		}
	}
	f.Message = fmt.Sprintf("Its %s has no right to %s.", denied[0].Account, some(f.Details))
	f.Hint = "grant that in the role that is bound to the service account, or stop making the call"
	if slices.ContainsFunc(denied, func(call evidence.Call) bool { return call.OverOwner }) {
		f.Message += " This cluster also checks the rights that an object's ownerReferences ask for."
		f.Hint = "grant update on the owner's finalizers subresource, and delete on an object whose owners it changes"
	}
	return f
}

func deprecated(workload evidence.Ref, call evidence.Call) Finding {
	removal := "no release is named yet that removes it"
	if call.RemovedIn != "" {
		removal = "Kubernetes " + call.RemovedIn + " removes it"
	}
	return Finding{
		Cause: cause.APIDeprecated, Warning: true, Object: workload, Details: []string{call.APIVersion + " " + call.Resource},
		Message:  fmt.Sprintf("It calls %s %s, which is deprecated; %s.", call.APIVersion, call.Resource, removal),
		Evidence: []Line{{"audit", fmt.Sprintf("%s %s; %s", call.Verb, call.Path, removal)}}, Hint: "move to its successor",
	}
}
