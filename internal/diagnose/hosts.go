package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

var failedLookup = regexp.MustCompile(
	`(?i)no such host|NXDOMAIN|ENOTFOUND|UnknownHost|not resolve|can't resolve|bad address|name resolution|service not known|lookup \S+`)

// hosts finds the names in the package that the cluster's DNS does not have. One is the root cause of a workload that fails and
// says so. Any other may belong to a feature that is off, and is at most a warning.
func hosts(j *judgement) {
	if j.withheld() {
		return
	}
	for _, d := range j.Latest().Documents {
		for _, h := range d.Hosts {
			f, certain := j.unknownHost(d, h)
			if f.Cause == "" || d.Test() {
				continue
			}
			f.Object = d.Ref
			f.File = d.File
			f.Line = h.Line
			f.Evidence = []Line{{"file", fmt.Sprintf("%s:%d", d.File, h.Line)}, {"field", h.Path + ": " + h.Name}}
			f.Details = []string{h.Name}
			if f = j.withVictims(f, d, h); !f.Warning || certain {
				j.add(f)
			}
		}
	}
}

// unknownHost starts the finding for a name that cannot resolve. certain is set if that is worth a warning by itself.
func (j *judgement) unknownHost(d evidence.Document, h evidence.Host) (f Finding, certain bool) {
	service := d.ServiceOf(h)
	switch otherDomain := j.Domain != "" && j.Domain != evidence.DefaultDomain; {
	case otherDomain && strings.HasSuffix(h.Name, evidence.DefaultDomain):
		f.Cause = cause.HardcodedName
		f.Hint = "end the name at .svc, or take the domain from a value and give that under scenarioValues"
		f.Message = fmt.Sprintf("It names %s, but this cluster's domain is %s.", h.Name, j.Domain)
		return f, true
	// Without pods, nobody makes the Services that a program would.
	case j.Can(spec.RunsPods) && slices.Contains(j.AbsentServices, service):
		f.Cause = cause.DanglingService
		f.Hint = "build the name as the Service's own is built, or ship that Service"
		f.Message = fmt.Sprintf("It names the host %s, and there is no %s.", h.Name, service)
		var near []string
		for _, s := range j.Services {
			if s.Namespace == service.Namespace {
				near = append(near, s.Name)
			}
		}
		if len(near) > 0 {
			f.Message += " The add-on has " + some(near) + " there."
		}
		// Elsewhere it may be an optional neighbour, and a short name may be no Service at all.
		return f, h.Namespace != "" && j.runsIn(h.Namespace) && !j.Latest().Failed()
	}
	return f, false
}

// withVictims makes a finding the root of the failing workloads that speak of its host, and a warning if there are none.
func (j *judgement) withVictims(f Finding, d evidence.Document, h evidence.Host) Finding {
	named := regexp.MustCompile(`(?:^|[^\w-])` + regexp.QuoteMeta(h.Name) + `(?:$|[^\w-])`)
	var victims []Finding
	for _, other := range j.Findings {
		if other.Warning || other.Cause != cause.Crashloop && other.Cause != cause.NotReady {
			continue
		}
		quotes := j.quotes(other.Object)
		i := slices.IndexFunc(quotes, func(q Line) bool {
			// A short name is a common word, so the line has to be about looking it up.
			return named.MatchString(q.Text) && (failedLookup.MatchString(q.Text) || h.Namespace != "" && other.Object == d.Ref)
		})
		if i >= 0 {
			victims = append(victims, other)
			f.about = append(f.about, other.Object)
			f.Evidence = slices.Compact(append(f.Evidence, quotes[i]))
		}
	}
	f.Warning = len(victims) == 0
	f.undecided = len(victims) > 0 && !slices.ContainsFunc(victims, j.final)
	return f
}
