package spec

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/versions"
)

// What the parts of a healthy cell take on kind, with a core to itself. An install cell is 35 s, after 25 s for its cluster.
const (
	clusterTime = 25 * time.Second // to boot or to reset it
	nodeTime    = 10 * time.Second // for each further node
	installTime = 12 * time.Second
	watchTime   = 23 * time.Second // for new containers to start and to stay up
	harmTime    = 10 * time.Second // for a fault, an uninstall or a test
	stepTime    = 4 * time.Second  // for any other step
	// withoutPods is how many times faster a cell is on a bare API server.
	withoutPods = 12
)

// A Pace says how cells are run.
type Pace struct {
	// AtOnce is how many cells run at full speed side by side, and Repeat how often each runs. Zero means one.
	AtOnce, Repeat int
	WithoutPods    bool
}

// Estimate returns about how long the cells take, if they pass and all is downloaded.
func (p Pace) Estimate(cells []Cell) time.Duration {
	var sum, longest time.Duration
	for _, cost := range costsOf(cells) {
		sum += cost
		longest = max(longest, cost)
	}
	total := max(longest, sum*time.Duration(max(p.Repeat, 1))/time.Duration(max(p.AtOnce, 1)))
	if p.WithoutPods {
		return total / withoutPods
	}
	return total
}

// costsOf returns the time of each cell. It depends on nothing but the plan, so that every machine makes the same shards.
func costsOf(cells []Cell) []time.Duration {
	costs := make([]time.Duration, len(cells))
	ofSteps := map[*Scenario]time.Duration{}
	for i := range cells {
		c := &cells[i]
		if c.NotApplicable != "" {
			continue
		}
		if ofSteps[c.Scenario] == 0 {
			for _, step := range c.Scenario.Steps {
				ofSteps[c.Scenario] += step.cost()
			}
		}
		costs[i] = clusterTime + ofSteps[c.Scenario] + max(0, c.Watch-watchTime)
		costs[i] += nodeTime*time.Duration(max(c.Shape.Nodes, 1)-1) + (installTime+watchTime)*time.Duration(len(c.Requires))
		if c.Scenario.ForEach != "" {
			costs[i] *= time.Duration(max(len(c.Requires), 1))
		}
	}
	return costs
}

func (s Step) cost() time.Duration {
	switch traits := s.Traits(); {
	case s.Expect != nil && slices.Contains(s.Expect.Checks, CheckStable):
		return max(watchTime, s.Expect.Throughout)
	case s.Expect != nil:
		return max(stepTime, s.Expect.Throughout)
	case traits.Effect == Installs:
		return installTime
	case traits.Injects, traits.Tests, traits.Effect == Uninstalls:
		return harmTime
	}
	return stepTime
}

// Applicable counts the cells that need a cluster.
func Applicable(cells []Cell) (count int) {
	for i := range cells {
		if cells[i].NotApplicable == "" {
			count++
		}
	}
	return count
}

// VersionsOf returns the versions on which a cell applies.
func VersionsOf(cells []Cell) (set versions.Set) {
	for _, c := range cells {
		if c.NotApplicable == "" && !set.Has(c.Kubernetes) {
			set = set.Union(versions.Set{c.Kubernetes})
		}
	}
	return set
}
