package run

import (
	"cmp"
	"os"
	"reflect"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
)

// A link is a cell's place in a chain.
type link struct {
	// index is the cell's place in the plan.
	index int
	cell  spec.Cell
	scenario.Outline
	// family is equal for the cells that can share an opening. It is 0 for a cell that runs alone.
	family int
	// doubted is the result that the cell has had after others, where it is to run again alone.
	doubted *report.Cell
}

// A chain is the cells that take turns on one install. The first makes that install.
type chain []link

// fresh reports whether each cell must have a new cluster to itself.
func (o Options) fresh() bool { return o.Fresh || o.Selection.Release() }

// chains reports whether cells may share an install. A Go check may change the cluster,
// the runs of --repeat have to be independent, and a recording is that of a whole cell.
func (o Options) chains() bool {
	return !o.fresh() && o.Check == nil && o.Repeat < 2 && os.Getenv("SEATRIAL_RECORD") == "" && o.provider().Can(evidence.Disposable)
}

// plan puts each of the cells with these indexes into one chain.
func (o Options) plan(cells []spec.Cell, indexes []int) (chains []chain) {
	var families []chain
	byRow := map[[2]string][]int{}
	for _, i := range indexes {
		l, shares := linkOf(i, cells[i])
		if !shares || !o.chains() {
			families = append(families, chain{l})
			continue
		}
		row := [2]string{l.cell.Addon, l.cell.Kubernetes.String()}
		at := slices.IndexFunc(byRow[row], func(family int) bool { return l.opensLike(families[family][0]) })
		if at < 0 {
			at, byRow[row], families = len(byRow[row]), append(byRow[row], len(families)), append(families, nil)
		}
		family := byRow[row][at]
		l.family = family + 1
		families[family] = append(families[family], l)
	}
	for _, family := range families {
		chains = append(chains, divide(family, o.provider().Can(evidence.RunsPods))...)
	}
	return chains
}

func linkOf(index int, cell spec.Cell) (l link, shares bool) {
	l = link{index: index, cell: cell}
	if cell.Scenario == nil {
		return l, false
	}
	l.Outline, shares = scenario.OutlineOf(cell.Scenario.Steps)
	// A command is told the name of the scenario, so it may install or test something else in each.
	runsCommand := slices.ContainsFunc(slices.Concat(cell.Releases, cell.Requires), func(r spec.Release) bool {
		return r.Command != nil || r.Smoke != nil && r.Smoke.Run != nil
	})
	return l, shares && !runsCommand && cell.Scenario.ForEach == ""
}

// opensLike reports whether two cells do the same to the same add-on on the same cluster, up to the end of their openings.
func (l link) opensLike(other link) bool { return reflect.DeepEqual(l.opening(), other.opening()) }

// opening is the cell without all that cannot affect its opening. Whatever is added to a cell or a scenario thus counts.
func (l link) opening() spec.Cell {
	cell, s := l.cell, *l.cell.Scenario
	s.Version, s.Name, s.Path, s.Group, s.Does, s.Catches, s.Passes, s.ValuesHint = 0, "", "", "", "", "", "", ""
	s.Needs, s.Kubernetes, s.Steps = nil, nil, slices.Clone(l.Opening)
	for i, step := range s.Steps {
		// Without an older release, "previous" is the current one.
		if step.Install != nil && (step.Install.Release == "current" || cell.Older() == nil) {
			s.Steps[i].Install = new(*step.Install)
			s.Steps[i].Install.Release = ""
		}
	}
	cell.Scenario, cell.Allow, cell.Known = &s, nil, nil
	return cell
}

// divide makes a chain for each cell of a family that uses up the install, and spreads the others over those chains.
// Where no pod runs, nothing can show that a fault has healed.
func divide(family chain, heals bool) []chain {
	var bare, healing chain
	var chains []chain
	for _, l := range family {
		switch {
		case l.family != 0 && len(l.Rest) == 0:
			bare = append(bare, l)
		case l.family != 0 && l.Restores && heals:
			healing = append(healing, l)
		default:
			chains = append(chains, chain{l})
		}
	}
	open := slices.DeleteFunc(indexesOf(chains), func(i int) bool { return !chains[i][0].Follows })
	for _, l := range healing {
		if len(open) == 0 {
			chains = slices.Insert(chains, 0, healing)
			break
		}
		// The chain with the fewest steps gets the next.
		i := slices.MinFunc(open, func(a, b int) int { return cmp.Compare(chains[a].steps(), chains[b].steps()) })
		chains[i] = slices.Insert(chains[i], len(chains[i])-1, l)
	}
	if len(chains) == 0 {
		return []chain{bare}
	}
	slices.SortStableFunc(chains, func(a, b chain) int { return cmp.Compare(b.steps(), a.steps()) })
	chains[0] = slices.Concat(bare, chains[0])
	return chains
}

func indexesOf(chains []chain) (indexes []int) {
	for i := range chains {
		indexes = append(indexes, i)
	}
	return indexes
}

// steps is a measure of how long the chain takes.
func (c chain) steps() int {
	n := len(c[0].Opening)
	for _, l := range c {
		n += len(l.Rest)
	}
	return n
}

// harms reports whether the chain's cluster will have to be deleted after it.
func (c chain) harms() bool { return c[len(c)-1].Harms }
