package run

import (
	"context"
	"sync"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/spec"
)

// A batch is the cells of one run, on their way through the queue.
type batch struct {
	*environment
	cells   []spec.Cell
	results []report.Cell
	queue   *queue
}

// run gives each cell its result. What needs no cluster is said before any starts.
func (b *batch) run(ctx context.Context) {
	var jobs []*job
	for i, cell := range b.cells {
		if b.needsCluster(cell) {
			jobs = append(jobs, &job{index: i, cell: cell, program: b.options.compile(cell)[0]})
		} else {
			b.take(ctx, &job{index: i, cell: cell})
		}
	}
	if len(jobs) == 0 {
		return
	}
	jobs = b.options.group(jobs)
	b.queue = newQueue(jobs, b.options.Shuffle)
	workers := 1
	if len(jobs) > 1 && b.options.Parallel != 1 {
		first := b.queue.waiting[b.queue.neediest()]
		b.progress(first)("measure the host")
		// Fit also limits how many clusters boot at once, so it is needed even with Parallel set.
		// If it panics, one cell runs at a time.
		_ = rescue.Do(func() error {
			workers = min(len(jobs), b.pool.Fit(ctx, first.cell.Kubernetes, b.options.Parallel))
			return nil
		})
	}
	b.work(ctx, workers)
}

// work takes the queue's jobs to their ends, on count workers.
// Each starts once the one before has asked for its cluster, so that the jobs at the head of the queue boot first.
func (b *batch) work(ctx context.Context, count int) {
	pulling, stop := context.WithCancel(ctx)
	var puller, workers sync.WaitGroup
	order := b.queue.releases()
	puller.Go(func() { b.pullAhead(pulling, order) })
	b.asked = make(chan struct{}, 1)
	for range count {
		workers.Go(func() {
			defer b.noteAsked()
			defer b.pool.Shrink()
			for j := b.queue.next(nil); j != nil; j = b.queue.next(j) {
				b.take(ctx, j)
				b.noteAsked()
			}
		})
		<-b.asked
	}
	workers.Wait()
	stop()
	puller.Wait()
}

func (b *batch) progress(j *job) func(string) {
	return func(what string) { b.options.Observer.Step(j.index, j.cell, what) }
}

// take runs a job's cell and reports it, and then those of its dependents that its opening has not settled.
func (b *batch) take(ctx context.Context, j *job) {
	var held []follower
	var onOpened openedFunc
	if j.family != nil {
		onOpened = func(lead *cellRun, live *scenario.Live, opened scenario.Opened) {
			held = b.settle(ctx, j, lead, live, opened)
		}
	}
	result := b.repeat(ctx, j.cell, b.progress(j), onOpened).Cell
	b.done(j, result)
	for _, f := range held {
		f.run.result.Kubeconfig = result.Kubeconfig
		b.done(f.job, f.run.end(ctx))
	}
	for _, dependent := range j.dependents {
		b.take(ctx, dependent)
	}
}

func (b *batch) done(j *job, result report.Cell) {
	if fault := rescue.Do(func() error { b.options.Observer.Done(j.index, result); return nil }); fault != nil {
		result = b.options.untested(j.cell, diagnose.Outcome{Err: fault})
	}
	b.results[j.index] = result
}
