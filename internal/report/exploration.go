package report

import (
	"fmt"
	"slices"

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
func (e Exploration) Gaps() (lines []string) {
	var stages []string
	byStage := map[string][]string{}
	for _, u := range e.NotReached {
		stages = append(stages, u.Stage)
		byStage[u.Stage] = append(byStage[u.Stage], u.Key)
	}
	for _, stage := range lists.Unique(stages) {
		count := plural(len(byStage[stage]), "setting")
		lines = append(lines, fmt.Sprintf("%s: not reached for %s (%s)", stage, count, some(lists.Unique(byStage[stage]))))
	}
	return lines
}

// planned counts the cells that a plan foresees. How many others `explore` reports depends on what it finds.
func planned(cells []Cell) int {
	explorations := slices.DeleteFunc(slices.Clone(cells), func(c Cell) bool { return c.Explored == nil })
	if len(explorations) > 0 {
		return len(explorations)
	}
	return len(cells)
}
