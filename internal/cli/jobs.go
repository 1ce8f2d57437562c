package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/internal/spec"
)

// The limits of a job matrix on GitHub's hosted runners.
const (
	mostJobs   = 256
	longestJob = 6 * time.Hour
)

// defaultJobTime is the target where --job-time gives none.
const defaultJobTime = time.Hour

// planGitHub writes a job matrix on one line, as $GITHUB_OUTPUT needs it. With no target, each version has at least one job.
func planGitHub(w, warnings io.Writer, cells []spec.Cell, pace spec.Pace, target time.Duration) error {
	type job struct {
		K8s   string `json:"k8s"`
		Shard string `json:"shard"`
	}
	pace.AtOnce = scaffold.Runner.AtOnce
	count := scaffold.JobsFor(cells, pace, cmp.Or(target, defaultJobTime))
	if target == 0 {
		count = max(count, len(spec.VersionsOf(cells)))
	}
	jobs := []job{}
	var longest time.Duration
	shards := spec.Shards(cells, min(count, mostJobs))
	for i, shard := range shards {
		if len(shard) == 0 {
			continue
		}
		// Where no cell applies, one job has to say that nothing was tested.
		minors := cmp.Or(spec.VersionsOf(shard).String(), shard[0].Kubernetes.String())
		jobs = append(jobs, job{minors, fmt.Sprintf("%d/%d", i+1, len(shards))})
		longest = max(longest, pace.Estimate(shard))
	}
	switch {
	case longest > longestJob:
		return fmt.Errorf("a job would take about %s, and GitHub ends a job after %s and allows %d: select fewer cells, or a shorter --job-time",
			about(longest), about(longestJob), mostJobs)
	case count > mostJobs:
		warn(warnings, fmt.Sprintf("GitHub allows %d jobs, so each takes about %s", mostJobs, about(longest)))
	}
	return infrastructureError(json.NewEncoder(w).Encode(map[string][]job{"include": jobs}))
}

// about writes a time no more exactly than an estimate deserves: 40s, 8m, 2h30m.
func about(d time.Duration) string {
	if d < 2*time.Minute {
		return fmt.Sprintf("%.0fs", d.Round(5*time.Second).Seconds())
	}
	return strings.Replace(strings.TrimSuffix(d.Round(time.Minute).String(), "0s"), "h0m", "h", 1)
}

// size says how much work the cells are: "12 cells, about 9m".
func size(cells []spec.Cell, pace spec.Pace) string {
	count := spec.Applicable(cells)
	if count == 1 {
		return "1 cell, about " + about(pace.Estimate(cells))
	}
	return fmt.Sprintf("%d cells, about %s", count, about(pace.Estimate(cells)))
}
