package scaffold

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/spec"
)

// Runner is the pace that is assumed of a hosted runner: that of two cores.
var Runner = spec.Pace{AtOnce: 2}

// JobsFor returns how many runners get through the cells in about the target time.
// Each gets at least one cell, and few enough versions for their node images to fit on its disk.
func JobsFor(cells []spec.Cell, pace spec.Pace, target time.Duration) int {
	const mostVersions, manyJobs = 8, 200
	most := spec.Applicable(cells)
	count := max(1, min(int((pace.Estimate(cells)+target-1)/target), most))
	crowded := func(shard []spec.Cell) bool { return len(spec.VersionsOf(shard)) > mostVersions }
	for count < min(most, manyJobs) && slices.ContainsFunc(spec.Shards(cells, count), crowded) {
		count++
	}
	return count
}
