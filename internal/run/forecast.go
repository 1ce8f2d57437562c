package run

import (
	"strings"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// forecast warns, before a release run makes its first cluster, of all that is sure to keep it from qualifying.
func (env *environment) forecast(r *report.Report, cells []spec.Cell) {
	if !r.Release {
		return
	}
	provider := env.options.provider()
	planned := make([]report.PlannedCell, len(cells))
	for i, cell := range cells {
		planned[i] = report.PlannedCell{Cell: cell, Provider: provider.Name, Runs: env.needsCluster(cell)}
	}
	obstacles := r.Forecast(planned)
	if env.options.Warn == nil {
		return
	}
	if len(obstacles) > 0 {
		env.options.Warn("this run cannot qualify the release. At best: " + strings.Join(obstacles, "; "))
	} else if env.options.Offline {
		env.options.Warn("with --offline, the release can qualify only if you supply all its images: no registry can say that one is published")
	}
}
