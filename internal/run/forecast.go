package run

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// forecast warns, before a release run makes its first cluster, of all that is sure to keep it from qualifying.
func (l *lab) forecast(r *report.Report, cells []spec.Cell) {
	if !r.Release {
		return
	}
	provider := l.options.provider()
	prospects := make([]report.Prospect, len(cells))
	for i, cell := range cells {
		prospects[i] = report.Prospect{Cell: cell, Provider: provider.Name, Runs: l.needsCluster(cell)}
	}
	obstacles := r.Forecast(prospects)
	if l.options.Offline && provider.Can(evidence.PullsFromMirror) {
		obstacles = slices.Insert(obstacles, 0, "with --offline, no registry can say whether an image is published")
	}
	if len(obstacles) > 0 && l.options.Warn != nil {
		l.options.Warn("this run cannot qualify the release. At best: " + strings.Join(obstacles, "; "))
	}
}
