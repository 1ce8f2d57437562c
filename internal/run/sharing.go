package run

import (
	"context"
	"os"
	"reflect"
	"slices"

	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
)

// This file lets one cell's opening settle other cells. No cell ever goes on from what another's later steps have left.

// shares reports whether a cell's result may be read from another's opening.
// The runs of --repeat have to be independent, and a recording is that of a whole cell.
func (o Options) shares(j *job) bool {
	if o.fresh() || o.Repeat > 1 || os.Getenv("SEATRIAL_RECORD") != "" || !o.provider().Can(spec.Disposable) {
		return false
	}
	// A command is told the name of the scenario, so it may install or test something else in each.
	runsCommand := slices.ContainsFunc(slices.Concat(j.cell.Releases, j.cell.Requires), func(r spec.Release) bool {
		return r.Command != nil || r.Smoke != nil && r.Smoke.Run != nil
	})
	opening := j.program.Opening()
	runsCommand = runsCommand || slices.ContainsFunc(opening, func(op scenario.Op) bool { return op.Run != nil })
	return len(opening) > 0 && j.program.Without == "" && !runsCommand
}

// opensLike reports whether two cells do the same to the same add-on on the same cluster, up to the end of their openings.
// It leaves out only what cannot affect an opening, so whatever is added to a cell counts.
func (j *job) opensLike(other *job) bool {
	a, b := j.cell, other.cell
	a.Scenario = nil
	b.Scenario = nil
	a.Known = nil
	b.Known = nil
	return reflect.DeepEqual(a, b) && reflect.DeepEqual(j.program.Opening(), other.program.Opening())
}

// group sorts the jobs into families, whose members open alike, and returns those that are to be handed out.
// A job that only opens waits behind the first other member.
func (o Options) group(jobs []*job) []*job {
	byRow := map[[2]string][]*family{}
	for _, j := range jobs {
		if !o.shares(j) {
			continue
		}
		row := [2]string{j.cell.Addon, j.cell.Kubernetes.String()}
		at := slices.IndexFunc(byRow[row], func(f *family) bool { return j.opensLike(f.lead) })
		if at < 0 {
			at = len(byRow[row])
			byRow[row] = append(byRow[row], &family{lead: j})
		}
		j.family = byRow[row][at]
		if j.fitToLead() > j.family.lead.fitToLead() {
			j.family.lead = j
		}
	}
	return slices.DeleteFunc(jobs, func(j *job) bool {
		waits := j.family != nil && j != j.family.lead && j.program.OnlyOpens()
		if waits {
			j.family.lead.dependents = append(j.family.lead.dependents, j)
		}
		return waits
	})
}

// A family is the jobs that open alike. Its lead starts first, since what that learns may settle the others.
type family struct{ lead *job }

// fitToLead is highest for a job that is sure to need a cluster of its own, and that will not wait for the last turn.
func (j *job) fitToLead() int {
	rest := j.program.Ops[len(j.program.Opening()):]
	switch {
	case len(rest) == 0:
		return 0
	case j.dirtiesCluster():
		return 1
	case rest[0].Inject != "":
		return 2
	}
	return 2 + len(rest)
}

// dirtiesCluster reports whether the job's cluster will have to be deleted after it.
func (j *job) dirtiesCluster() bool {
	return slices.ContainsFunc(j.program.Ops, func(op scenario.Op) bool { return op.Inject.Traits().DirtiesCluster })
}

// A follower is a cell that another's opening has settled.
type follower struct {
	job *job
	run *cellRun
}

// settle gives their outcomes to the waiting members of a job's family that its opening settles.
// It reports them at once, unless the opening has failed: then it returns them, since its cluster may yet be kept for them.
func (b *batch) settle(ctx context.Context, j *job, lead *cellRun, live *scenario.Live, opened scenario.Opened) (held []follower) {
	settled := func(other *job) bool {
		_, settles := opened.Settles(other.program)
		return settles
	}
	for _, other := range b.queue.claim(j, settled) {
		r := b.newCellRun(other.cell, b.progress(other))
		r.fail(rescue.Do(func() error { return r.follow(ctx, lead, live, other.program, opened) }))
		if opened.Failed() {
			held = append(held, follower{other, r})
		} else {
			b.done(other, r.end(ctx))
		}
	}
	return held
}

func (r *cellRun) follow(ctx context.Context, lead *cellRun, live *scenario.Live, program scenario.Program, opened scenario.Opened) error {
	r.packages = lead.packages
	r.redactor = lead.redactor
	r.result.InstalledBy = lead.cell.Scenario.Name
	r.judgeListing(ctx, nil)
	r.noteInputs()
	if err := r.clearFolder(""); err != nil {
		return err
	}
	result, _ := opened.Settles(program)
	return r.save(ctx, r.dir, live, result)
}
