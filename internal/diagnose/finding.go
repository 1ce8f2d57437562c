package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// forever is the patience for what can heal at any time, and so is final only at the deadline.
const forever time.Duration = -1

// A Finding is a cause, the object at fault, the evidence for it and what to change.
type Finding struct {
	Cause   string
	Warning bool
	Object  evidence.Ref
	// Others are further objects with the same defect, for a cause that is reported once for all of them.
	Others   []evidence.Ref
	Message  string
	Evidence []Line
	Hint     string
	// Details tell the defect from others that have the same cause and object, such as the rights that are denied.
	// They hold nothing that differs from run to run. Where a rule gives none, the errors in the evidence serve.
	Details []string
	// Context is the injected fault, which is never a cause.
	Context string
	File    string
	Line    int
	Allowed *spec.Exception
	// Final is set once the finding can no longer heal.
	Final        bool
	Consequences []Finding

	// generated is the start of Object's name, where the cluster has made up the rest.
	generated string

	// patience is how long nothing must have progressed, counted from since at the earliest, for the finding to be final.
	patience time.Duration
	since    time.Time
	// healsWithoutPods keeps that patience on a cluster that has only an API server.
	healsWithoutPods bool
	// starting is set where nothing was seen but what a healthy pod also shows while it starts.
	starting bool
	// undecided keeps it open even past the deadline, for a watch that has to run its course.
	undecided bool

	// about lists the workloads and Services that it concerns, and needs those whose failure would explain it.
	about, needs []evidence.Ref
	// common is what makes one defect of findings about several objects: the Service of webhooks, or the release of hooks.
	common evidence.Ref
	// blocks is set where the package did not go in or come out whole, and explainsAll where it would explain any symptom.
	blocks, explainsAll bool
	// nonspecific is set for a symptom that any broken part of the add-on would explain.
	nonspecific bool
	// unfit is set where the add-on is too broken to be given the smoke workload.
	unfit bool
	// lacksProof is set where something that the scenario asked for was not done or not seen. allow never covers that.
	lacksProof bool
	// stops is set on a root cause that keeps the add-on from working, itself or through a consequence.
	stops bool
}

// A Line is one piece of evidence.
type Line struct {
	// Label says where it comes from, such as "audit", "event" or "log".
	Label string `json:"label"`
	Text  string `json:"text"`
}

func (l Line) String() string { return l.Label + ": " + l.Text }

// labelled makes a line of each text.
func labelled(label string, texts []string) []Line {
	return lists.Map(texts, func(text string) Line { return Line{label, text} })
}

// Objects lists all the objects that the finding is about.
func (f Finding) Objects() []evidence.Ref { return append([]evidence.Ref{f.Object}, f.Others...) }

func (f Finding) is(trait cause.Trait) bool { return cause.Is(f.Cause, trait) }

// in points the finding at a document.
func (f Finding) in(d evidence.Document) Finding {
	f.File = d.File
	f.Line = d.Line
	return f
}

func location(d evidence.Document) Line { return Line{"file", fmt.Sprintf("%s:%d", d.File, d.Line)} }

func (j *judgement) release() evidence.Ref {
	return evidence.Ref{Kind: "Release", Namespace: j.Addon.Namespace, Name: j.Addon.Release}
}

// document finds the document that an object comes from.
func (j *judgement) document(ref evidence.Ref) evidence.Document {
	found, _ := lists.Find(j.Latest().Documents, func(d evidence.Document) bool {
		return d.Kind == ref.Kind && d.Name == ref.Name && (d.Namespace == ref.Namespace || ref.Namespace == "")
	})
	return found
}

func (j *judgement) kubernetes() string { return fmt.Sprintf("Kubernetes 1.%d", j.Minor) }

// backends lists a Service and the workloads behind it.
func (j *judgement) backends(service evidence.Ref) []evidence.Ref {
	refs := []evidence.Ref{service}
	for _, w := range j.Behind(service) {
		refs = append(refs, w.Ref)
	}
	return refs
}

// runsIn reports whether the add-on has pods in a namespace, or had them before it was uninstalled.
func (j *judgement) runsIn(namespace string) bool {
	running := slices.ContainsFunc(j.Workloads, func(w evidence.Workload) bool { return w.Namespace == namespace })
	return running || slices.ContainsFunc(j.Latest().Documents, func(d evidence.Document) bool {
		return d.Namespace == namespace && len(d.Images) > 0 && !d.Test()
	})
}

// warnings gives the last warning events of a workload and its pods, one for each reason.
func (j *judgement) warnings(owner evidence.Ref) []evidence.Event {
	const most = 3
	var last []evidence.Event
	for _, e := range slices.Backward(j.Events) {
		repeated := slices.ContainsFunc(last, func(later evidence.Event) bool { return later.Reason == e.Reason })
		if e.Warning && e.Owner == owner && !repeated && len(last) < most {
			last = append(last, e)
		}
	}
	return last
}

// lastEvent finds the newest event of an object that matches, or returns the zero value.
func (j *judgement) lastEvent(object evidence.Ref, matches func(evidence.Event) bool) evidence.Event {
	for _, e := range slices.Backward(j.Events) {
		if e.Object == object && matches(e) {
			return e
		}
	}
	return evidence.Event{}
}

// events gives a workload's last warnings as lines of evidence.
func (j *judgement) events(owner evidence.Ref) []Line {
	return lists.Map(j.warnings(owner), func(e evidence.Event) Line {
		return Line{"event", fmt.Sprintf("%s: %s: %s", e.Object, e.Reason, e.Message)}
	})
}

// state describes a pod, with the log of each container that has died, or else of those that run.
func state(p evidence.Pod) []Line {
	line := fmt.Sprintf("%s is %s", p.Name, p.Phase)
	if p.Message != "" {
		line += ": " + p.Message
	}
	lines := []Line{{"pod", line}}
	died := slices.ContainsFunc(p.Containers, func(c evidence.Container) bool { return len(c.Exits) > 0 && !c.Done })
	for _, c := range p.Containers {
		if c.Waiting != "" && c.Waiting != "PodInitializing" {
			lines = append(lines, Line{"state", fmt.Sprintf("container %s waits: %s", c.Name, c.Waiting)})
		}
		if !c.Done && (len(c.Exits) > 0 || !died) {
			lines = append(lines, lastRun(c)...)
		}
	}
	return lines
}

// lastRun gives a container's last exit and the log of the run that it ended.
func lastRun(c evidence.Container) []Line {
	var lines []Line
	if n := len(c.Exits); n > 0 {
		exit := c.Exits[n-1]
		line := fmt.Sprintf("container %s, code %d (%s) after %s %s", c.Name, exit.Code, exit.Reason, lifetime(exit), exit.Message)
		lines = append(lines, Line{"exit", strings.TrimSpace(line)})
	}
	return append(lines, labelled("log", lastLog(c))...)
}

// lifetime is zero for a container that could not be started.
func lifetime(exit evidence.Exit) time.Duration {
	if exit.Started.Unix() <= 0 {
		return 0
	}
	return exit.Finished.Sub(exit.Started)
}

// some lists the first few of many names.
func some(names []string) string { return lists.Brief(names, 6) }
