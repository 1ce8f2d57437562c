package spec

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/versions"
)

// What the parts of a healthy cell take on kind, with a core to itself. An install cell is 30 s, after 20 s for its cluster.
const (
	clusterTime = 20 * time.Second // to boot or to reset it
	nodeTime    = 10 * time.Second // for each further node
	installTime = 7 * time.Second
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
	hosts := hostsOf(cells)
	type course struct {
		scenario *Scenario
		older    bool
	}
	ofSteps := map[course]time.Duration{}
	for i := range cells {
		c := &cells[i]
		if _, shares := hosts[i]; shares {
			costs[i] = stepTime
		}
		if costs[i] > 0 || c.NotApplicable != "" {
			continue
		}
		steps := course{c.Scenario, len(c.Releases) > 1}
		if ofSteps[steps] == 0 {
			ofSteps[steps] = c.Scenario.cost(steps.older)
		}
		costs[i] = clusterTime + ofSteps[steps] + max(0, c.Watch-watchTime)
		costs[i] += nodeTime*time.Duration(max(c.Shape.Nodes, 1)-1) + (installTime+watchTime)*time.Duration(len(c.Requires))
		if c.Scenario.ForEach != "" {
			costs[i] *= time.Duration(max(len(c.Requires), 1))
		}
	}
	return costs
}

// hostsOf maps the index of each install cell to that of another cell whose install it can share.
func hostsOf(cells []Cell) map[int]int {
	type pair struct {
		addon string
		minor int
	}
	others := map[pair]int{}
	for i := range slices.Backward(cells) {
		if c := &cells[i]; c.NotApplicable == "" && c.Scenario.Name != "install" {
			others[pair{c.Addon, c.Kubernetes.Minor}] = i
		}
	}
	hosts := map[int]int{}
	for i := range cells {
		c := &cells[i]
		host, found := others[pair{c.Addon, c.Kubernetes.Minor}]
		if found && c.NotApplicable == "" && c.Watch == 0 && c.Scenario.Name == "install" {
			hosts[i] = host
		}
	}
	return hosts
}

// cost is the time of the steps. With no older release, an upgrade starts no container.
func (s *Scenario) cost(older bool) (sum time.Duration) {
	var unwatched bool // there are new containers
	for _, step := range s.Steps {
		switch traits := step.Traits(); {
		case step.Expect != nil && unwatched && slices.Contains(step.Expect.Checks, CheckStable):
			sum += max(watchTime, step.Expect.Throughout)
			unwatched = false
		case step.Expect != nil:
			sum += max(stepTime, step.Expect.Throughout)
		case traits.Effect == Installs:
			sum += installTime
			unwatched = true
		case traits.Injects, traits.Tests, traits.Effect == Uninstalls:
			sum += harmTime
			unwatched = unwatched || traits.Injects
		default:
			sum += stepTime
			unwatched = unwatched || older && (traits.Effect == Upgrades || traits.Effect == RollsBack)
		}
	}
	return sum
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
