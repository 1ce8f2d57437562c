package scenario

import (
	"context"
	"errors"
	"fmt"
	"time"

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
	for {
		select {
		case err := <-done:
			return errors.Join(err, ctx.Err())
		case <-time.After(slowest):
		}
		e := x.Source.Evidence(ctx, false)
		if e.Latest().Running() && (diagnose.Judge(e, x.Program.Allow).Futile() || x.Source.Err() != nil) {
			cut()
		}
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
	said, saidAt := "", time.Now()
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
			return watch.Result, fmt.Errorf("still undecided %s after the deadline: %s", longestOvertime, watch.Awaited())
		}
		if watch.Confirming() {
			continue
		}
		if what := watch.Awaited(); what != said && time.Since(saidAt) > quietestProgress {
			said, saidAt = what, time.Now()
			x.Observer.Progress("wait: " + what)
		}
		x.pause(ctx)
	}
}

func (x *Execution) pause(ctx context.Context) {
	tick := time.After(slowest)
	select {
	case <-ctx.Done():
	case <-time.After(fastest):
	}
	select {
	case <-ctx.Done():
	case <-tick:
	case <-x.Source.Changed():
	}
}
