package diagnose

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
)

// quotes lists what a workload's pods have logged, and what Kubernetes has said of them, word for word.
// Rules search quotes, and never a finding's own wording.
func (j *judgement) quotes(owner evidence.Ref) []Line {
	var all []Line
	for _, p := range j.PodsOf(owner) {
		all = append(all, Line{"pod", p.Message})
		for _, c := range p.Containers {
			if c.Done {
				continue
			}
			all = append(all, Line{"state", c.Waiting})
			if n := len(c.Exits); n > 0 {
				all = append(all, Line{"exit", c.Exits[n-1].Message})
			}
			all = append(all, labelled("log", lastLog(c))...)
		}
	}
	for _, e := range j.warnings(owner) {
		all = append(all, Line{"event", e.Message})
	}
	return slices.DeleteFunc(all, func(q Line) bool { return q.Text == "" })
}

// quotesFor lists what was said of a finding's object: by its pods, and in the refusals that it met or caused.
func (j *judgement) quotesFor(f Finding) []Line {
	all := j.quotes(f.Object)
	refusal := func(object evidence.Ref, text string) {
		if text != "" && (object == f.Object || slices.Contains(f.about, object)) {
			all = append(all, Line{"error", text})
		}
	}
	for _, w := range j.Workloads {
		refusal(w.Ref, w.Refusal)
	}
	for _, r := range j.Check.Requests {
		refusal(r.Object, r.Error)
	}
	for _, a := range j.Check.Answers {
		for _, w := range j.Webhooks {
			if w.Key() == a.Key {
				refusal(w.Config, a.Failure())
			}
		}
	}
	if f.blocks {
		for _, text := range j.Latest().Errors {
			refusal(f.Object, text)
		}
	}
	// Any of the add-on's programs may be behind a symptom that names none.
	for _, p := range j.Pods {
		if f.nonspecific && p.Role == evidence.RoleAddon && (p.Live() || p.RunsOnce) {
			all = append(all, logsOf(p, f)...)
		}
	}
	return all
}

// logsOf lists the lines of a pod's logs that speak of a finding's object, or all of them for a hook that failed.
func logsOf(p evidence.Pod, f Finding) []Line {
	failedHook := f.blocks && p.RunsOnce && p.Phase != "Succeeded"
	var lines []Line
	for _, c := range p.Containers {
		for _, line := range lastLog(c) {
			if failedHook || strings.Contains(strings.ToLower(line), strings.ToLower(f.Object.Kind)) {
				lines = append(lines, Line{"log", line})
			}
		}
	}
	return lines
}

// lastLog gives the log of a container's last run that ended, or else of its first run.
func lastLog(c evidence.Container) []string {
	restarted := !c.Running.IsZero() || len(c.Log) == 0
	if len(c.Exits) > 0 && len(c.PreviousLog) > 0 && restarted {
		return c.PreviousLog
	}
	return c.Log
}

// webhookQuoted finds the add-on's webhook that one of the quotes says could not be called.
func (j *judgement) webhookQuoted(quotes []Line) (evidence.Webhook, bool) {
	for _, q := range quotes {
		if w, ok := j.webhookIn(q.Text); ok {
			return w, true
		}
	}
	return evidence.Webhook{}, false
}
