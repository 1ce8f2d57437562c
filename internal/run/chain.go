package run

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
)

// A chainRun is one install, and the cells that take their turns on it.
type chainRun struct {
	*batch
	// lead makes the install. waiting has the cells that have yet to have their turn.
	lead    *turn
	waiting chain
	opened  *scenario.Opened
	// after names the scenarios whose steps have run since the opening.
	after []string
	// held are the cells that have begun and are not reported yet. If they have failed, their cluster may be kept.
	held []*turn
}

// A turn is one cell of a chain.
type turn struct {
	link
	*cellRun
	err error
}

// runChain reports each of the cells, or puts it back into the queue.
func (b *batch) runChain(ctx context.Context, cells chain) {
	lead := &turn{link: cells[0], cellRun: b.newCellRun(cells[0].cell, b.progress(cells[0]))}
	c := &chainRun{batch: b, lead: lead, waiting: cells[1:], held: []*turn{lead}}
	err := rescue.Do(func() error { return c.run(ctx) })
	if isLead := func(l link) bool { return l.index == lead.index }; err != nil {
		c.waiting = slices.DeleteFunc(c.waiting, isLead)
	} else if slices.ContainsFunc(c.waiting, isLead) {
		c.release(lead) // a cell ahead of it has ended the chain, so it starts again
	}
	c.putBack(c.waiting)
	for _, t := range c.held {
		t.err, t.result.Kubeconfig = errors.Join(t.err, err), lead.kept
		c.report(ctx, t)
	}
}

func (c *chainRun) run(ctx context.Context) error {
	lead := c.lead
	if settled, err := lead.prepare(ctx, ""); settled || err != nil {
		return err
	}
	return lead.borrow(ctx, -1, func(live *scenario.Live) (outcome report.Verdict, keep bool) {
		if c.opened, lead.err = live.Open(ctx, lead.Opening, observer{lead.cellRun}); lead.err != nil {
			lead.err = errors.Join(lead.err, lead.save(ctx, lead.dir, live, c.opened.Result))
		} else {
			c.takeTurns(ctx)
		}
		return c.outcome()
	})
}

// takeTurns first settles the cells that need nothing but the opening, in this chain or any that waits.
// It goes on with the others for as long as the install is as good as new.
func (c *chainRun) takeTurns(ctx context.Context) {
	opening := c.opened.Result
	settled := func(l link) bool { return c.agrees(l) && (opening.Failed() || l.Moot(opening.Judged)) }
	first, later := c.waiting.split(settled)
	first = append(first, c.queue.claim(c.lead.family, settled)...)
	if settled(c.lead.link) {
		c.waiting = slices.Concat(chain{c.lead.link}, first, later)
	} else {
		c.waiting = slices.Concat(first, chain{c.lead.link}, later)
	}
	for goOn := true; goOn; {
		if len(c.waiting) == 0 {
			// The cell that was to use up the install has had nothing to act on.
			c.waiting = c.queue.claimChain(c.lead.family, c.fits)
		}
		at := slices.IndexFunc(c.waiting, c.fits)
		if at < 0 {
			return
		}
		next := c.waiting[at]
		c.waiting = slices.Delete(c.waiting, at, at+1)
		goOn = c.take(ctx, next)
	}
}

// fits reports whether a cell can have the next turn.
func (c *chainRun) fits(l link) bool {
	return c.agrees(l) && (len(c.after) == 0 || l.Follows && len(l.Rest) > 0)
}

// agrees reports whether a cell's allow entries would have judged the opening as those of the lead did.
func (c *chainRun) agrees(l link) bool {
	findings := c.opened.Result.Findings
	return reflect.DeepEqual(matching(l.cell.Allow, findings), matching(c.lead.link.cell.Allow, findings))
}

func matching(entries []spec.Exception, findings []diagnose.Finding) (matched []spec.Exception) {
	for _, entry := range entries {
		if slices.ContainsFunc(findings, func(f diagnose.Finding) bool {
			names := func(object evidence.Ref) bool { return entry.Matches(f.Cause, object.String()) }
			return slices.ContainsFunc(f.Objects(), names) || matching([]spec.Exception{entry}, f.Consequences) != nil
		}) {
			matched = append(matched, entry)
		}
	}
	return matched
}

// take runs the rest of a cell's steps, and reports whether another cell can follow it.
func (c *chainRun) take(ctx context.Context, l link) (goOn bool) {
	t, live := c.lead, c.opened.Live
	if l.index != c.lead.index {
		t = &turn{link: l, cellRun: c.newCellRun(l.cell, c.progress(l))}
		c.held = append(c.held, t)
		if t.err = t.follow(ctx, c.lead.cellRun, live.Trial.Cluster); t.err != nil {
			return false
		}
	}
	t.result.After = slices.Clone(c.after)
	result, err := c.opened.Resume(ctx, l.cell, l.Rest, observer{t.cellRun})
	if err == nil {
		err = t.finish(ctx, live.Trial, &result)
	}
	dir := t.dir
	if verdict, _, _ := judge(l.cell, slices.Concat(t.findings, result.Findings), err); t.doubts(verdict) {
		dir = filepath.Join(dir, report.AttemptFolder)
	}
	t.err = errors.Join(err, t.save(ctx, dir, live, result))

	verdict := t.verdict()
	if verdict.OK() {
		c.release(t)
		c.report(ctx, t)
	}
	if !result.Acted {
		return verdict != report.Error
	}
	c.after = append(c.after, l.cell.Scenario.Name)
	// Even a warning, such as that of a container which has exited, would be found again by the next cell.
	unmarked := t.err == nil && len(result.Findings) == len(c.opened.Result.Findings) && result.Complete()
	return l.Restores && unmarked && live.Trial.Cluster.Can(evidence.RunsPods)
}

func (c *chainRun) release(t *turn) {
	c.held = slices.DeleteFunc(c.held, func(held *turn) bool { return held == t })
}

// outcome is the worst that has happened on the cluster. keep is set if a failure is reported as it happened there.
func (c *chainRun) outcome() (worst report.Verdict, keep bool) {
	worst = report.Pass
	for _, t := range c.held {
		if verdict := t.verdict(); !verdict.OK() && worst != report.Error {
			worst, keep = verdict, keep || !t.doubts(verdict)
		}
	}
	return worst, keep
}

func (t *turn) verdict() report.Verdict {
	verdict, _, _ := judge(t.link.cell, t.findings, t.err)
	return verdict
}

// doubts reports whether the cells before this one may have brought about its verdict.
func (t *turn) doubts(verdict report.Verdict) bool { return len(t.result.After) > 0 && !verdict.OK() }

// report gives a cell its result, or has it run again alone.
func (c *chainRun) report(ctx context.Context, t *turn) {
	result := t.end(ctx, t.err)
	if t.doubts(result.Verdict) {
		c.queue.putBack(chain{{index: t.index, cell: t.link.cell, doubted: &result}})
		return
	}
	c.done(t.link, result)
}
