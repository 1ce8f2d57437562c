package report

import (
	"cmp"
	"fmt"

	"github.com/seatrial/seatrial/internal/lists"
)

// An Exploration says how far `explore` came with the settings of one chart on one version.
type Exploration struct {
	// Settings counts this shard's, and Rendered those of them that were rendered and sent as a dry run.
	Settings int `json:"settings"`
	Rendered int `json:"rendered"`
	// Of those, the chart refused Declined on purpose, NoEffect changed nothing, and Alike did the same as an earlier one.
	Declined int `json:"declined"`
	NoEffect int `json:"noEffect"`
	Alike    int `json:"alike"`
	// Cells counts those that were run with settings, and Unjudged those of them that met trouble in the infrastructure.
	Cells      int         `json:"cells"`
	Unjudged   int         `json:"unjudged"`
	NotReached []Unreached `json:"notReached,omitempty"`
}

// Unreached is a setting that was not taken through a stage.
type Unreached struct {
	Stage  string `json:"stage"` // "render", a scenario, or the confirmation of a suspected defect
	Values string `json:"values"`
	// Key is the first of the keys in Values.
	Key string `json:"key,omitempty"`
}

func (e Exploration) String() string {
	return fmt.Sprintf("Rendered %d of %s (%d refused by the chart, %d with no effect, %d like another), and ran %s with them.",
		e.Rendered, plural(e.Settings, "setting"), e.Declined, e.NoEffect, e.Alike, plural(e.Cells, "cell"))
}

// Gaps sums up what was not reached, in a line for each stage.
func (e Exploration) Gaps() []string {
	return lists.Map(lists.GroupBy(e.NotReached, func(u Unreached) string { return u.Stage }), func(gaps []Unreached) string {
		keys := lists.Unique(lists.Map(gaps, func(u Unreached) string { return u.Key }))
		return fmt.Sprintf("%s: not reached for %s (%s)", gaps[0].Stage, plural(len(gaps), "setting"), some(keys))
	})
}

// planned counts the cells that a plan foresees. How many others `explore` reports depends on what it finds.
func planned(cells []Cell) int {
	return cmp.Or(len(lists.Filter(cells, func(c Cell) bool { return c.Explored != nil })), len(cells))
}
