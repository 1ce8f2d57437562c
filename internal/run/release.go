package run

import (
	"fmt"
	"os"
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// requirement plans the whole release profile, with the selection's values and images but none of its filters.
func requirement(s spec.Selection, selected []spec.Cell) (r report.Requirement) {
	whole := wholeProfile(s)
	cells, err := spec.Plan(whole)
	if err != nil {
		// The error itself may quote values.
		return report.Requirement{Unknown: "'seatrial plan --profile release' fails, and says why"}
	}
	part, err := whole.Part()
	if err != nil {
		return report.Requirement{Unknown: err.Error()}
	}
	r.Digest = planDigest(part)
	scenarioFiles := map[string]string{}
	for _, c := range cells {
		scenarioFiles[c.Scenario.Name] = c.Scenario.Path
		if c.NotApplicable == "" {
			r.Cells = append(r.Cells, report.RequiredKey(c))
		}
	}
	for _, c := range selected {
		if path, ok := scenarioFiles[c.Scenario.Name]; ok && path != c.Scenario.Path {
			r.Unknown = fmt.Sprintf("--scenario replaced its scenario %s with another file", c.Scenario.Name)
		}
	}
	return r
}

// planDigest is the digest of a plan as a report may show it. A plan holds the values and the commands' variables.
func planDigest(part spec.Part) string { return redact.Digest("plan", []byte(part.Digest)) }

func wholeProfile(s spec.Selection) spec.Selection {
	s.Kubernetes = ""
	s.Scenarios = nil
	s.Installers = nil
	s.ChangedSince = ""
	s.Shard = ""
	// Without a matrix, --addon names built-in add-ons, and those are all that the profile has.
	if _, err := os.Stat(spec.DefaultMatrix); s.File != "" || err == nil {
		s.Addons = nil
	}
	return s
}

// forecast warns, before a release run makes its first cluster, of all that is sure to keep it from qualifying.
func (env *environment) forecast(r *report.Report, cells []spec.Cell) {
	if !r.Release {
		return
	}
	obstacles := r.Forecast(lists.Map(cells, func(cell spec.Cell) report.Cell {
		skipped := when(cell.NotApplicable == "" && !env.needsCluster(cell), "it cannot run here")
		return env.options.untested(cell, diagnose.Outcome{NotApplicable: cell.NotApplicable, Skipped: skipped})
	}))
	if env.options.Warn == nil {
		return
	}
	if len(obstacles) > 0 {
		env.options.Warn("this run cannot qualify the release. At best: " + strings.Join(obstacles, "; "))
	} else if env.options.Offline {
		env.options.Warn("with --offline, the release can qualify only if you supply all its images: no registry can say that one is published")
	}
}
