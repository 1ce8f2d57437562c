package report

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A qualification says whether a release run vouches for the release.
type qualification struct {
	Qualified bool `json:"qualified"` // only in a release run
	// Obstacles are the reasons why the release does not qualify.
	Obstacles []string `json:"notQualifiedBecause,omitempty"`
	// Known lists the known failures, and Unpublished the images that nobody else can pull yet. Neither is an obstacle by itself.
	Known       []string `json:"knownFailures,omitempty"`
	Unpublished []string `json:"notYetPublished,omitempty"`
	// refused is set where there is an obstacle that no merge with other parts can remove.
	refused bool
}

// isPart reports whether other runs are to complete this one.
func (r Report) isPart() bool { return r.Part || r.Plan.Sharded() }

// qualification is nil unless r is a release run. A baseline excuses nothing here.
func (r Report) qualification() *qualification {
	if !r.Release {
		return nil
	}
	q := &qualification{Obstacles: slices.Clone(r.Differences), Unpublished: r.unpublished()}
	if r.untested() && !r.isPart() {
		q.addObstacle("no cell was judged")
	}
	if r.Required.Unknown != "" {
		q.addObstacle("the whole release profile is not known: %s", r.Required.Unknown)
	}
	for _, v := range coverages(r) {
		q.addVerdicts(v)
		q.addCells(v, "%s ran without nodes on %s in %s", (*Cell).lackedNodes)
		q.addCells(v, "a known failure of %s left steps or checks undone on %s in %s", (*Cell).leftUndone)
		q.addCells(v, "a test of %s could not be run on %s in %s", (*Cell).lackedTests)
		if !r.isPart() {
			q.addGaps(v)
		}
	}
	q.refused = len(q.Obstacles) > 0
	switch missing := r.missing(); {
	case r.Plan.Sharded():
		q.addObstacle("this is only shard %d of %d, a part of the release profile: merge them all with seatrial report",
			r.Plan.Shard, r.Plan.Shards)
	case r.Part:
		q.addObstacle("this is only a part of the release profile, without %s: merge all the parts with seatrial report", some(missing))
	case len(missing) > 0:
		q.addObstacle("this report lacks %d of the release profile's %s: %s", len(missing), plural(len(r.Required.Cells), "cell"), some(missing))
		q.refused = true
	}
	q.Qualified = len(q.Obstacles) == 0
	return q
}

func (q *qualification) addObstacle(format string, args ...any) {
	q.Obstacles = append(q.Obstacles, fmt.Sprintf(format, args...))
}

func (r Report) unpublished() (names []string) {
	for _, c := range r.Cells {
		for _, image := range c.Images {
			if image.Public == NotYetPublished {
				names = append(names, image.Name)
			}
		}
	}
	return lists.Sorted(names)
}

// addVerdicts lists the cells that are worse than a pass.
func (q *qualification) addVerdicts(v coverage) {
	var verdicts []diagnose.Verdict
	for _, cells := range v.cells {
		for _, c := range cells {
			if c.Verdict.Worse(diagnose.Pass) {
				verdicts = append(verdicts, c.Verdict)
			}
		}
	}
	for _, verdict := range lists.Sorted(verdicts) {
		hasCauses := verdict == diagnose.Fail || verdict == diagnose.Known
		groups := v.where(func(c *Cell) string {
			switch {
			case c.Verdict != verdict:
				return ""
			case hasCauses && c.why() != "":
				return c.Key().Column() + " (" + c.why() + ")"
			}
			return c.Key().Column()
		})
		for _, group := range groups {
			if verdict == diagnose.Known {
				q.Known = append(q.Known, fmt.Sprintf("%s on %s in %s", v.addon, group.Label, group.Text))
			} else {
				q.addObstacle("%s has the verdict %s on %s in %s", v.addon, verdict, group.Label, group.Text)
			}
		}
	}
}

// addCells makes an obstacle of the cells that describe names. The format takes the add-on, the versions and those names.
func (q *qualification) addCells(v coverage, format string, describe func(*Cell) string) {
	for _, group := range v.where(describe) {
		q.addObstacle(format, v.addon, group.Label, group.Text)
	}
}

// lackedNodes names a cell whose verdict would qualify, had it run on real nodes.
func (c *Cell) lackedNodes() string {
	// A cell with evidence got a cluster, so it was the API server alone that found nothing to act on.
	triedInVain := c.Verdict == diagnose.NotApplicable && c.Evidence != ""
	if c.nodeless() && (c.Verdict == diagnose.Known || c.Verdict == diagnose.Pass || triedInVain) {
		return c.Key().Column()
	}
	return ""
}

// leftUndone names a cell whose known failure kept the rest of its scenario from being proved.
func (c *Cell) leftUndone() string {
	if c.Verdict == diagnose.Known && c.Unfinished {
		return c.Key().Column()
	}
	return ""
}

// lackedTests names a cell, and the chart's own tests that it left out.
func (c *Cell) lackedTests() string {
	if len(c.TestsNotRun) == 0 {
		return ""
	}
	return c.Key().Column() + " (" + some(c.TestsNotRun) + ")"
}

// addGaps lists the claimed versions on which nothing was judged.
func (q *qualification) addGaps(v coverage) {
	gaps := lists.Filter(v.claimed, func(minor int) bool {
		return !slices.ContainsFunc(v.cells[minor], func(c *Cell) bool { return c.Verdict.Judged() })
	})
	if len(gaps) == 0 {
		return
	}
	claim := "claims " + versionRange(v.claimed, nil)
	if v.claimsAll {
		claim = "claims every version"
	}
	q.addObstacle("%s %s, but no cell was judged on %s", v.addon, claim, versionRange(gaps, nil))
}

// missing names the cells of the release profile that flags or filters have left out.
func (r Report) missing() (missing []string) {
	ran := map[spec.Key]bool{}
	for _, c := range r.Cells {
		ran[c.Key()] = true
		ran[c.identity()] = true
	}
	for _, k := range r.Required.Cells {
		if !ran[k] && !ran[withInstaller(k)] {
			missing = append(missing, k.Addon+" on "+k.Kubernetes+" in "+k.Column())
		}
	}
	return missing
}

// Word is "qualified" or "not qualified".
func (q *qualification) Word() string {
	if q.Qualified {
		return "qualified"
	}
	return "not qualified"
}

// Rows has the reasons, and then what a reader should know besides.
func (q *qualification) Rows() []row {
	var rows []row
	add := func(label string, texts ...string) {
		for _, text := range texts {
			rows = append(rows, row{label, Plain(text)})
		}
	}
	if q.Qualified {
		add("because", "every claimed version was judged on real nodes, and no cell is fail, error, skipped or partial")
	}
	add("because", q.Obstacles...)
	add("known failure", q.Known...)
	add(string(NotYetPublished), q.Unpublished...)
	return rows
}

// lines gives the rows as text.
func (q *qualification) lines() []string {
	return lists.Map(q.Rows(), func(r row) string { return r.Label + ": " + r.Text })
}

// Forecast completes the report of a release run that is about to start, whose cells can at best end as given.
// It says what will keep the release from qualifying even then.
func (r *Report) Forecast(cells []Cell) []string {
	best := *r
	best.Cells = cells
	r.Part = len(best.missing()) > 0
	best.Part = r.Part
	return best.qualification().Obstacles
}
