package run

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
)

// A batch is the cells of one run, on their way through the queue.
type batch struct {
	*lab
	cells   []spec.Cell
	results []report.Cell
	queue   *queue
}

// run gives each cell its result. What needs no cluster is said before any starts.
func (b *batch) run(ctx context.Context) {
	var runnable []int
	renders := map[spec.Key]bool{}
	for i, cell := range b.cells {
		if b.needsCluster(cell) && b.mayRender(ctx, cell, renders) {
			runnable = append(runnable, i)
		} else {
			b.runAlone(ctx, link{index: i, cell: cell})
		}
	}
	if len(runnable) == 0 {
		return
	}
	chains := b.options.plan(b.cells, runnable)
	b.queue = newQueue(chains, b.options.Shuffle)
	workers := 1
	if len(chains) > 1 && b.options.Parallel != 1 {
		first := b.queue.waiting[b.queue.neediest()][0]
		b.progress(first)("measure the host")
		// Fit also limits how many clusters boot at once, so it is needed even with Parallel set.
		// If it panics, one cell runs at a time.
		room := 1
		_ = rescue.Do(func() error { room = b.pool.Fit(ctx, first.cell.Kubernetes); return nil })
		workers = min(len(chains), cmp.Or(b.options.Parallel, room))
	}
	b.work(ctx, workers)
}

// mayRender reports false for a cell whose package is on this host and does not render. Any other is looked at in its turn.
// renders notes the rows whose package does, so that they are tried only once.
func (b *batch) mayRender(ctx context.Context, cell spec.Cell, renders map[spec.Key]bool) bool {
	row := cell.Key()
	row.Scenario = ""
	if renders[row] || slices.ContainsFunc(cell.Current().Sources(), func(s spec.Source) bool { return !isLocal(s) }) {
		return true
	}
	r := b.newCellRun(cell, func(string) {})
	renders[row] = true
	// The cell itself meets any error again, and reports it.
	_ = rescue.Do(func() (err error) {
		if r.packages.current, err = b.openPackage(ctx, b.sources, cell.Current()); err == nil {
			renders[row] = !r.unrendered(ctx).Failed()
		}
		return err
	})
	return renders[row]
}

// work takes the queue's chains to their ends, on count workers.
// Each starts once the one before has asked for its cluster, so that the chains at the head of the queue boot first.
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
			for c := b.queue.next(nil); c != nil; c = b.queue.next(c) {
				if c[0].family == 0 {
					b.runAlone(ctx, c[0])
				} else {
					b.runChain(ctx, c)
				}
				b.noteAsked()
			}
		})
		<-b.asked
	}
	workers.Wait()
	stop()
	puller.Wait()
}

func (b *batch) progress(l link) func(string) {
	return func(what string) { b.options.Observer.Step(l.index, l.cell, what) }
}

func (b *batch) runAlone(ctx context.Context, l link) {
	if l.doubted == nil {
		b.done(l, b.repeat(ctx, l.cell, b.progress(l)))
		return
	}
	r := b.newCellRun(l.cell, func(what string) { b.progress(l)("alone: " + what) })
	r.second = true
	result := report.Alone(r.toVerdict(ctx, ""), *l.doubted)
	if result.Chained == nil {
		_ = os.RemoveAll(filepath.Join(r.dir, report.AttemptFolder)) // it shows nothing new, and does no harm
	}
	b.done(l, result)
}

// putBack plans anew the cells that a chain has not reached.
func (b *batch) putBack(left chain) {
	if len(left) > 0 {
		b.queue.putBack(divide(left, b.options.provider().Can(evidence.RunsPods))...)
	}
}

func (b *batch) done(l link, result report.Cell) {
	if fault := rescue.Do(func() error { b.options.Observer.Done(l.index, result); return nil }); fault != nil {
		result = b.options.newResult(l.cell)
		result.Verdict, result.Reason = report.Error, fault.Error()
	}
	b.results[l.index] = result
}
