package report

import "github.com/seatrial/seatrial/internal/spec"

// A PlannedCell is a cell, with what is known of it before it runs.
type PlannedCell struct {
	spec.Cell
	Provider string
	// Runs is set where the provider can run the cell on this host.
	Runs bool
}

// Forecast completes the report of a release run that is about to start. It says what will keep the release from
// qualifying even if no cell has a finding.
func (r *Report) Forecast(planned []PlannedCell) []string {
	best := *r
	for _, p := range planned {
		c := NewCell(p.Cell)
		c.Provider = p.Provider
		switch {
		case p.NotApplicable != "":
			c.Verdict = NotApplicable
		case p.Runs:
			c.Verdict = Pass
		default:
			c.Verdict = Skipped
		}
		best.Cells = append(best.Cells, c)
	}
	r.Part = len(best.missing()) > 0
	best.Part = r.Part
	return best.qualification().Obstacles
}
