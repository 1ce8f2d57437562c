package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/internal/cli"
	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/progress"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

type cellsFunc func(context.Context, []spec.Cell, run.Options) (report.Report, error)

// A runner is one run in the background, which hands each result to the spec or feature that waits for it.
type runner struct {
	*progress.Printer
	out     string
	cancel  context.CancelFunc
	results []report.Cell
	// done has a channel for each cell, which is closed once its result is there.
	done []chan struct{}

	// ended is closed once report and err are set.
	ended  chan struct{}
	report report.Report
	err    error
}

func start(runCells cellsFunc, cells []spec.Cell, o run.Options) *runner {
	ctx, cancel := cli.UntilHangup(debuglog.Start(context.Background(), o.Verbose, os.Stderr))
	r := &runner{
		// Not GinkgoWriter, which holds its output back until a spec has failed.
		Printer: progress.New(progress.Options{Steps: os.Stdout, Results: os.Stdout, Total: len(cells), Brief: true, Plain: o.Verbose}),
		cancel:  cancel, results: make([]report.Cell, len(cells)), ended: make(chan struct{}),
	}
	for range cells {
		r.done = append(r.done, make(chan struct{}))
	}
	o.Observer = r
	go func() {
		defer close(r.ended)
		defer install.BorrowHelm()()
		out, err := cli.TakeOut(o.Out)
		if err != nil {
			r.err = err
			return
		}
		defer out.Release()
		o.Out = out.Dir
		r.out = out.Dir
		r.report, r.err = runCells(ctx, cells, o)
	}()
	return r
}

// Done releases what waits for the cell.
func (r *runner) Done(index int, result report.Cell) {
	r.Printer.Done(index, result)
	r.results[index] = result
	close(r.done[index])
}

// await returns a cell's result. If ctx ends first, it cancels the whole run.
func (r *runner) await(ctx context.Context, index int) (report.Cell, error) {
	r.Pause(false)
	defer r.Pause(true)
	select {
	case <-ctx.Done():
		r.cancel()
		return report.Cell{}, ctx.Err()
	case <-r.done[index]:
	case <-r.ended:
	}
	return r.result(index)
}

// result is for a cell that is done, or whose run has ended.
func (r *runner) result(index int) (report.Cell, error) {
	if !r.finished(index) {
		return report.Cell{}, cmp.Or(r.err, errors.New("the run ended without this cell"))
	}
	return r.results[index], nil
}

// stop cancels the cells that nothing waited for, and prints the summary once the clusters are gone.
// Its error is all that would give the command line an exit status other than 0, and is no cell's.
func (r *runner) stop() error {
	defer r.cancel()
	for index := range r.done {
		if !r.finished(index) {
			r.cancel()
		}
	}
	<-r.ended
	err := errors.Join(r.err, r.Close())
	if len(r.report.Cells) > 0 {
		fmt.Print("\n" + r.report.Summary())
		err = errors.Join(err, cli.Announce(r.report, os.Stdout))
	}
	if err == nil {
		fmt.Println("Report: " + report.Plain(filepath.Join(r.out, "index.html")))
		return shortfall(r.report)
	}
	return err
}

func (r *runner) finished(index int) bool {
	select {
	case <-r.done[index]:
		return true
	default:
		return false
	}
}
