package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
)

const (
	// The judge is asked when something changes, but no more often than fastest.
	// Since time alone can settle a finding, it is also asked every slowest.
	fastest = 400 * time.Millisecond
	slowest = time.Second
	// longestOvertime ends a step that is still undecided long after its deadline.
	longestOvertime = 20 * time.Minute
	// quietestProgress is the least time between two progress lines of one step.
	quietestProgress = 10 * time.Second
)

// act runs an action, and stops the installer as soon as it waits for what cannot happen.
func (x *Execution) act(ctx context.Context, op Op) error {
	action, cut := context.WithCancel(ctx)
	defer cut()
	done := make(chan error, 1)
	go func() { done <- rescue.Do(func() error { return x.Source.Act(action, op) }) }()
	tell := x.teller(ctx, op.Name+": ")
	for {
		select {
		case err := <-done:
			return errors.Join(err, ctx.Err())
		case <-time.After(slowest):
		}
		e := x.Source.Evidence(ctx, false)
		if !e.Latest().Running() {
			continue
		}
		judgement := diagnose.Judge(e, x.Program.Allow)
		if judgement.Futile() || x.Source.Err() != nil {
			cut()
		}
		tell(judgement.Wrong())
	}
}

// expect probes and judges in turns, until waiting would change nothing.
func (x *Execution) expect(ctx context.Context, step spec.Expect) (diagnose.Result, error) {
	probes, err := x.Source.Expect(ctx, step)
	if err != nil {
		return diagnose.Result{}, err
	}
	defer probes.Close(ctx)
	watch := diagnose.Watch{Allow: x.Program.Allow}
	tell := x.teller(ctx, "wait: ")
	for {
		if err := errors.Join(probes.Probe(ctx, watch.Result.Serving), x.Source.Err()); err != nil {
			return watch.Result, err
		}
		if watch.See(x.Source.Evidence(ctx, watch.Confirming())) {
			if !x.Failed() {
				x.Judged = watch.Evidence
			}
			x.due = watch.Evidence.Check.Due
			return watch.Result, ctx.Err()
		}
		if e := watch.Evidence; e.Now.After(e.Check.Deadline.Add(longestOvertime)) {
			return watch.Result, fmt.Errorf("still undecided %s after the deadline: %s", longestOvertime, watch.Result.Awaited())
		}
		if watch.Confirming() {
			continue
		}
		tell(watch.Result.Awaited())
		x.pause(ctx, cmp.Or(min(watch.Result.WatchLeft, slowest), slowest))
	}
}

// teller returns a function that puts what a step waits for into the progress line, where that is news.
func (x *Execution) teller(ctx context.Context, prefix string) func(string) {
	var logged, said string
	saidAt := time.Now()
	return func(what string) {
		if what != logged {
			logged = what
			debuglog.From(ctx).Debug("judged", "awaited", what)
		}
		if what != "" && what != said && time.Since(saidAt) > quietestProgress {
			said = what
			saidAt = time.Now()
			x.Observer.Progress(prefix + what)
		}
	}
}

func (x *Execution) pause(ctx context.Context, longest time.Duration) {
	tick := time.After(longest)
	select {
	case <-ctx.Done():
	case <-time.After(min(fastest, longest)):
	}
	select {
	case <-ctx.Done():
	case <-tick:
	case <-x.Source.Changed():
	}
}
