package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/explore/setting"
	"github.com/seatrial/seatrial/internal/lists"
)

// A round is the search in one scenario.
type round struct {
	*Search
	scenario string
	// baseline is the cell of the defaults.
	baseline Result
	cells    map[string]Result
}

// Try runs the cells of one scenario. defaults is its cell with nothing varied, which may have been cut short.
// older has the releases that it installs first, and only the settings that those know too are tried.
// The first scenario without any also confirms the suspects: those that would stop an install before the trials, and the others after.
func (s *Search) Try(ctx context.Context, scenario string, defaults Result, older ...setting.Chart) {
	r := round{Search: s, scenario: scenario, baseline: defaults, cells: map[string]Result{}}
	trials := lists.Filter(s.trials, func(t setting.Trial) bool {
		return !slices.ContainsFunc(older, func(c setting.Chart) bool { return !c.Knows(t.Values) })
	})
	judged := defaults.Verdict.OK() || defaults.Verdict == diagnose.Fail
	if !judged {
		r.leave(trials)
		return
	}
	if len(older) == 0 {
		r.confirm(ctx, false)
		defer r.confirm(ctx, true)
	}
	if defaults.Verdict == diagnose.Fail {
		s.Omitted = append(s.Omitted, fmt.Sprintf("the settings in %s, because the defaults fail there", scenario))
		return
	}
	for _, group := range setting.Groups(trials) {
		r.try(ctx, group)
	}
}

// End lists the suspects that no scenario has come to.
func (s *Search) End() {
	for _, each := range s.suspects {
		s.unreached("confirmation of a suspected defect", each.values)
	}
	s.suspects = nil
}

func (r round) leave(trials []setting.Trial) {
	for _, t := range trials {
		r.unreached(r.scenario, t.Values)
	}
}

// run reports false for a cell that the end of ctx has kept from its verdict.
func (r round) run(ctx context.Context, values setting.Values) (Result, bool) {
	cell, known := r.cells[values.String()]
	if known || ctx.Err() != nil {
		return cell, known
	}
	cell = r.Harness.Run(ctx, values)
	if ctx.Err() != nil && cell.Verdict == diagnose.Error {
		return cell, false
	}
	r.Tally.Cells++
	r.cells[values.String()] = cell
	return cell, true
}

func (r round) confirm(ctx context.Context, tolerated bool) {
	r.suspects = slices.DeleteFunc(r.suspects, func(each suspect) bool {
		if each.symptom.Tolerated != tolerated {
			return false
		}
		cell, done := r.run(ctx, each.values)
		if done && !r.unjudged(each.values, cell) {
			// Its pods prove nothing, since the setting may be one that they cannot run with.
			own := slices.DeleteFunc(r.newFindings(cell), func(f diagnose.Finding) bool { return !slices.Contains(staticCauses, f.Cause) })
			r.report(each.values, own, each.doubt())
		}
		return done
	})
}

// unjudged notes a cell that met trouble in the infrastructure.
func (r round) unjudged(values setting.Values, cell Result) bool {
	troubled := cell.Verdict == diagnose.Error || cell.Verdict == diagnose.Skipped
	if troubled {
		r.Omitted = append(r.Omitted, fmt.Sprintf("%s in %s, which could not be judged: %s", values.Name(), r.scenario, cell.Reason))
		r.Tally.Unjudged++
	}
	return troubled
}

// try runs a group until what is left of it has no finding. Each finding takes away the trials that cause it.
func (r round) try(ctx context.Context, group setting.Group) {
	for {
		group = slices.DeleteFunc(group, func(t setting.Trial) bool { return !r.open(t) })
		if len(group) == 0 {
			return
		}
		values := group.Values()
		if len(group) > 1 && ctx.Err() == nil && !r.rendersWell(ctx, values) {
			r.tryHalves(ctx, group)
			return
		}
		cell, done := r.run(ctx, values)
		if !done {
			r.leave(group)
			return
		}
		if cell.OlderFails {
			r.tryHalves(ctx, group)
			return
		}
		news := r.newFindings(cell)
		if r.unjudged(values, cell) || len(news) == 0 {
			return
		}
		r.blame(ctx, group, news[0])
	}
}

// tryHalves tries a group that cannot be judged as a whole. A single trial is one that the older release does not work with.
func (r round) tryHalves(ctx context.Context, group setting.Group) {
	if len(group) == 1 {
		r.Omitted = append(r.Omitted, fmt.Sprintf("%s in %s, because the older release does not come up with it", group[0].Values, r.scenario))
		return
	}
	half := len(group) / 2
	r.try(ctx, slices.Clone(group[:half]))
	r.try(ctx, group[half:])
}

// open reports whether a trial has not been blamed yet.
func (r round) open(t setting.Trial) bool {
	return slices.ContainsFunc(r.trials, func(other setting.Trial) bool { return other.Values.String() == t.Values.String() })
}

func (r round) rendersWell(ctx context.Context, values setting.Values) bool {
	render, err := r.inspect(ctx, values)
	return err == nil && render.sound(r.defaults) && !r.effect(r.defaults, render).None()
}

// shows reports whether the cell of some values has a finding.
func (r round) shows(ctx context.Context, values setting.Values, finding diagnose.Finding) bool {
	if ctx.Err() != nil || !r.rendersWell(ctx, values) {
		return false
	}
	cell, done := r.run(ctx, values)
	return done && slices.ContainsFunc(cell.Findings, func(f diagnose.Finding) bool { return same(f, finding) })
}

// blame shrinks a group to the values that cause a finding, reports them, and drops the trials that have them.
func (r round) blame(ctx context.Context, group setting.Group, finding diagnose.Finding) {
	values := group.Values().Shrink(func(values setting.Values) bool { return r.shows(ctx, values, finding) })
	blamed := func(t setting.Trial) bool { return t.Values.Has(values...) }
	culprit, doubt := setting.Trial{Values: values}, "these settings fail only together, and may not be meant to go together"
	if i := slices.IndexFunc(group, blamed); i >= 0 {
		culprit.Kind = group[i].Kind
		culprit.NewImage = group[i].NewImage
		doubt = ""
	} else {
		blamed = func(t setting.Trial) bool { return t.Values.Has(values[len(values)-1]) }
		if ctx.Err() != nil {
			doubt = "time ran out before the failure was traced to one of these settings"
		}
		if ctx.Err() != nil && finding.Warning {
			r.leave(group) // A warning about dozens of values helps nobody.
			r.trials = slices.DeleteFunc(r.trials, func(t setting.Trial) bool { return group.Values().Has(t.Values...) })
			return
		}
	}
	r.trials = slices.DeleteFunc(r.trials, blamed)
	cell := r.cells[values.String()]
	if r.isOthers(values) || len(r.newFindings(cell)) == 0 { // an entry of allow may name this setting alone
		return
	}
	own := slices.DeleteFunc(r.newFindings(cell), func(f diagnose.Finding) bool { return excused(f, values) })
	if len(own) == 0 {
		r.Omitted = append(r.Omitted, fmt.Sprintf("%s, which needs more than this cluster has (%s)", values, finding.Cause))
		return
	}
	if doubt == "" {
		doubt = r.doubt(ctx, culprit, own[0])
	}
	r.report(values, own, doubt)
}
