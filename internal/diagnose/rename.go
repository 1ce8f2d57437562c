package diagnose

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// renamed finds references that kept a name which the release no longer has. One that breaks nothing is a warning.
func renamed(j *judgement) {
	if len(j.Addon.FormerNames) == 0 {
		return
	}
	broken := slices.DeleteFunc(slices.Clone(j.Findings), func(f Finding) bool { return f.Warning || !f.is(cause.FollowsRename) && f.Cause != cause.HardcodedName })
	add := func(object evidence.Ref, name, line string) {
		f := Finding{
			Cause: cause.HardcodedName, Object: object, Warning: len(broken) == 0, explainsAll: true, Evidence: []string{line},
			Message: fmt.Sprintf("It still refers to %q, which has that name only under the usual release name and namespace.", name),
			Hint:    "build the reference from the release's name and namespace, as the object's own name is, and pass it to the program",
		}.in(j.document(object))
		f.undecided = len(broken) > 0 && !slices.ContainsFunc(broken, j.final)
		j.add(f)
	}
	found := slices.ContainsFunc(j.Findings, func(f Finding) bool { return f.Cause == cause.HardcodedName })
	for _, d := range j.Latest().Documents {
		for _, field := range d.References {
			if name := j.formerNameIn(field.Value); name != "" && !d.Test() {
				add(d.Ref, name, fmt.Sprintf("field: %s: %s", field.Path, field.Value))
				found = true
			}
		}
	}
	if found {
		return
	}
	// A name that is fixed in a program shows only in what the program says and asks for.
	for _, f := range broken {
		for _, line := range f.Evidence {
			said := strings.HasPrefix(line, "log: ") || strings.HasPrefix(line, "error: ") || strings.Contains(line, "not found")
			if name := j.formerNameIn(line); name != "" && said {
				add(f.Object, name, line)
				return
			}
		}
	}
	for _, call := range j.Calls {
		workload, _ := j.RunsAs(call)
		if name := j.formerNameIn(call.Namespace + " " + call.Name); name != "" && len(broken) > 0 && call.Code == http.StatusNotFound && !call.Succeeded {
			add(workload, name, auditLine(call))
			return
		}
	}
}

var word = regexp.MustCompile(`[a-z0-9][a-z0-9-]*(?:\.[a-z0-9-]+)*`)

// formerNameIn finds a former name that stands whole in a text, alone or in the DNS name of a Service.
func (j *judgement) formerNameIn(text string) string {
	for _, candidate := range word.FindAllString(text, -1) {
		names := []string{candidate}
		if labels := strings.Split(candidate, "."); len(labels) == 2 || slices.Contains(labels, "svc") {
			names = append(names, labels...)
		}
		if i := slices.IndexFunc(names, func(name string) bool { return slices.Contains(j.Addon.FormerNames, name) }); i >= 0 {
			return names[i]
		}
	}
	return ""
}
