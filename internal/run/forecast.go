package run

import (
	"strings"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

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
