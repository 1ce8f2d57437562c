package diagnose

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// renamed finds references that kept a name which the release no longer has. One that breaks nothing is a warning.
func renamed(j *judgement) {
	if len(j.Addon.FormerNames) == 0 {
		return
	}
	explained := slices.DeleteFunc(slices.Clone(j.Findings), func(f Finding) bool { return f.Cause != cause.HardcodedName })
	broken := append(j.failures(cause.FollowsRename), lists.Filter(explained, j.fails)...)
	stale := j.staleFields(broken)
	if len(stale) == 0 && len(explained) == 0 {
		stale = j.staleInProgram(broken)
	}
	for _, s := range stale {
		j.add(Finding{
			Cause: cause.HardcodedName, Object: s.object, Warning: len(broken) == 0, explainsAll: true, Evidence: []Line{s.evidence},
			Details:   []string{s.name},
			Message:   fmt.Sprintf("It still refers to %q, which has that name only under the usual release name and namespace.", s.name),
			Hint:      "build the reference from the release's name and namespace, as the object's own name is, and pass it to the program",
			undecided: len(broken) > 0 && !slices.ContainsFunc(broken, j.final),
		}.in(j.document(s.object)))
	}
}

// A staleName is an object's use of a former name.
type staleName struct {
	object   evidence.Ref
	name     string
	evidence Line
}

// staleFields finds former names in the package's documents.
func (j *judgement) staleFields(broken []Finding) []staleName {
	// Once a call is denied, a role that names the wrong object is the likely reason, whoever makes that object.
	denied := slices.ContainsFunc(broken, func(f Finding) bool { return f.Cause == cause.RBACDenied })
	var found []staleName
	for _, d := range j.Latest().Documents {
		for _, field := range d.References {
			if name := j.formerNameIn(field.Value); name != "" && !d.Test() && (denied || j.couldMean(field, name)) {
				found = append(found, staleName{d.Ref, name, Line{"field", field.Path + ": " + field.Value}})
			}
		}
	}
	return found
}

// couldMean reports whether a field can refer to the sort of object that had a name.
// A lock or a Secret that a program makes may have a fixed name that only happens to be the same.
func (j *judgement) couldMean(field evidence.Field, name string) bool {
	kinds := j.Addon.FormerKinds[name]
	if len(field.Resources) == 0 || len(kinds) == 0 || slices.Contains(field.Resources, "*") {
		return true
	}
	return slices.ContainsFunc(j.Served, func(r evidence.Resource) bool {
		return slices.Contains(kinds, r.Kind) && slices.Contains(field.Resources, r.Name)
	})
}

// staleInProgram finds a former name that is fixed in a program, which shows only in what it says and asks for.
func (j *judgement) staleInProgram(broken []Finding) []staleName {
	for _, f := range broken {
		for _, q := range j.quotesFor(f) {
			// Kubernetes' own messages name all sorts of things that are in order.
			telling := q.Label == "log" || q.Label == "error" || strings.Contains(q.Text, "not found")
			if name := j.formerNameIn(q.Text); name != "" && telling {
				return []staleName{{f.Object, name, q}}
			}
		}
	}
	for _, call := range j.Calls {
		workload, _ := j.RunsAs(call)
		missed := call.Code == http.StatusNotFound && !call.Succeeded
		if name := j.formerNameIn(call.Namespace + " " + call.Name); name != "" && missed && len(broken) > 0 {
			return []staleName{{workload, name, auditLine(call)}}
		}
	}
	return nil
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
