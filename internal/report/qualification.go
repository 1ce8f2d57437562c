package report

import (
	"fmt"
	"slices"
)

// A qualification says whether a release run vouches for the release.
type qualification struct {
	Qualified bool `json:"qualified"`
	// Obstacles are the reasons why it does not.
	Obstacles []string `json:"notQualifiedBecause,omitempty"`
	// Known lists the known failures, and Unpublished the images that nobody else can pull yet. Neither is an obstacle.
	Known       []string `json:"knownFailures,omitempty"`
	Unpublished []string `json:"notYetPublished,omitempty"`
}

// qualification is nil unless r is a release run. A baseline excuses nothing here.
func (r Report) qualification() *qualification {
	if !r.Release {
		return nil
	}
	q := &qualification{}
	if r.Plan.sharded() {
		q.Obstacles = append(q.Obstacles, fmt.Sprintf("this is only shard %d of %d: merge them all with seatrial report", r.Plan.Shard, r.Plan.Shards))
	} else if !slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Verdict.judged() }) {
		q.Obstacles = append(q.Obstacles, "no cell was judged")
	}
	for _, v := range coverages(r) {
		q.addVerdicts(v)
		if !r.Plan.sharded() {
			q.addGaps(v)
		}
	}
	for _, c := range r.Cells {
		for _, image := range c.Images {
			if image.Public == NotYetPublished {
				q.Unpublished = append(q.Unpublished, image.Name)
			}
		}
	}
	slices.Sort(q.Unpublished)
	q.Qualified, q.Unpublished = len(q.Obstacles) == 0, slices.Compact(q.Unpublished)
	return q
}

func (q *qualification) addVerdicts(v coverage) {
	var verdicts []Verdict
	for _, cells := range v.cells {
		for _, c := range cells {
			if c.Verdict.worse(Pass) {
				verdicts = append(verdicts, c.Verdict)
			}
		}
	}
	slices.Sort(verdicts)
	for _, verdict := range slices.Compact(verdicts) {
		for _, group := range v.byWords(func(minor int) string {
			var where []string
			for _, c := range v.cells[minor] {
				switch {
				case c.Verdict == verdict && verdict.judged() && verdict != Partial && c.why() != "":
					where = append(where, c.Scenario+" ("+c.why()+")")
				case c.Verdict == verdict:
					where = append(where, c.Scenario)
				}
			}
			return some(where)
		}) {
			if verdict == Known {
				q.Known = append(q.Known, fmt.Sprintf("%s on %s in %s", v.addon, group.Label, group.Text))
			} else {
				q.Obstacles = append(q.Obstacles, fmt.Sprintf("%s has the verdict %s on %s in %s", v.addon, verdict, group.Label, group.Text))
			}
		}
	}
}

func (q *qualification) addGaps(v coverage) {
	gaps := slices.DeleteFunc(slices.Clone(v.claimed), func(minor int) bool { return v.has(minor, Verdict.judged) })
	if len(gaps) == 0 {
		return
	}
	claim := "claims " + versionRange(v.claimed, nil)
	if v.claimsAll {
		claim = "claims every version"
	}
	q.Obstacles = append(q.Obstacles, fmt.Sprintf("%s %s, but no cell was judged on %s", v.addon, claim, versionRange(gaps, nil)))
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
		add("because", "every claimed version was judged, and no cell is fail, error, skipped or partial")
	}
	add("because", q.Obstacles...)
	add("known failure", q.Known...)
	add(string(NotYetPublished), q.Unpublished...)
	return rows
}

// lines gives the rows as text.
func (q *qualification) lines() []string {
	var lines []string
	for _, r := range q.Rows() {
		lines = append(lines, r.Label+": "+r.Text)
	}
	return lines
}
