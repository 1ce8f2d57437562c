package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

// A table is the state behind one Test. All its features are open at once, each on its own goroutine:
// a cell that held its cluster until its feature's turn could starve the cell whose turn it is.
type table struct {
	checks   func(Cell) []features.Feature
	selected []spec.Cell
	// visits takes a cell's cluster to its feature.
	visits map[spec.Key]chan visit

	// started is closed once runner is set.
	started chan struct{}
	runner  *runner
	// leaving lets the environment's hooks run for one feature at a time.
	leaving sync.Mutex
	open    sync.WaitGroup
}

func test(t *testing.T, environment env.Environment, o Options, checks func(Cell) []features.Feature, runCells cellsFunc) {
	t.Helper()
	options, planned, err := o.plan()
	if err != nil {
		t.Fatal(err)
	}
	tb := &table{checks: checks, visits: map[spec.Key]chan visit{}, started: make(chan struct{})}
	for _, cell := range planned {
		tb.offer(t, environment, cell)
	}
	if len(tb.selected) == 0 {
		return
	}
	options.Filtered = len(tb.selected) < len(planned)
	if checks != nil {
		options.Check = tb.after(options.Check)
	}
	ctx, stop := untilStopped(t)
	defer stop()
	tb.runner = start(runCells, tb.selected, options)
	defer context.AfterFunc(ctx, tb.runner.cancel)()
	close(tb.started)
	tb.open.Wait()
	if err := tb.runner.stop(); err != nil {
		t.Error(err)
	}
	if ctx.Err() != nil {
		t.Errorf("the run was cut short: %v", context.Cause(ctx))
	}
}

// offer hands a cell's feature to the environment, and selects the cell if no filter keeps the feature from starting.
func (tb *table) offer(t *testing.T, environment env.Environment, cell spec.Cell) {
	index, visits, taken := len(tb.selected), make(chan visit), make(chan bool, 2)
	tb.open.Go(func() {
		leave := func() {}
		defer func() { taken <- false; leave() }()
		environment.Test(t, feature(cell, func(t *testing.T) {
			defer func() { tb.leaving.Lock(); leave = tb.leaving.Unlock }()
			taken <- true
			<-tb.started
			tb.await(t, index, visits)
		}))
	})
	if <-taken {
		tb.selected = append(tb.selected, cell)
		tb.visits[cell.Key()] = visits
	}
}

type checkFunc = func(context.Context, spec.Cell, run.Access) error

// after returns a check that calls first, if that is set, and then tests the user's features in the cell's own test.
func (tb *table) after(first checkFunc) checkFunc {
	return func(ctx context.Context, cell spec.Cell, cluster run.Access) error {
		if first != nil {
			if err := first(ctx, cell, cluster); err != nil {
				return err
			}
		}
		outcome := make(chan error, 1)
		tb.visits[cell.Key()] <- func(t *testing.T) {
			err := errors.New("the function that lists the checks ended its test")
			defer func() { outcome <- err }()
			err = assess(withInstaller(ctx, cell), t, cluster, tb.checks(cellOf(cell)))
		}
		return <-outcome
	}
}

// untilStopped returns a context that ends on a signal, or in time to delete the clusters before go test's timeout.
func untilStopped(t *testing.T) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal ends the process
	deadline, ok := t.Deadline()
	if !ok {
		return ctx, stop
	}
	ctx, cancel := context.WithDeadlineCause(ctx, inTimeFor(deadline), errTimeoutNear)
	return ctx, func() { cancel(); stop() }
}

var errTimeoutNear = errors.New("go test's -timeout is near; raise it")

// inTimeFor returns when to start deleting the clusters, before go test ends the process.
func inTimeFor(deadline time.Time) time.Time {
	return deadline.Add(-min(time.Minute, time.Until(deadline)/2))
}

// A visit is work on a cell's cluster that needs the test of the cell's feature.
type visit func(*testing.T)

// feature names and labels a cell. Its body is a setup step, which no filter of assessments can leave out.
func feature(c spec.Cell, body func(*testing.T)) features.Feature {
	addon, variant, _ := strings.Cut(c.Addon, "/")
	variant = cmp.Or(variant, "default")
	words := []string{addon, variant, c.Kubernetes.String(), c.Scenario.Name}
	for _, qualifier := range c.Key().Qualifiers() {
		words = append(words, strings.NewReplacer(" ", "-", "/", "-").Replace(qualifier))
	}
	builder := features.New(path.Join(words...)).
		WithLabel("addon", addon).WithLabel("variant", variant).
		WithLabel("k8s", c.Kubernetes.String()).WithLabel("scenario", c.Scenario.Name)
	if installer := c.Key().Installer; installer != "" {
		builder = builder.WithLabel("installer", installer)
	}
	return builder.
		Setup(func(ctx context.Context, t *testing.T, _ *envconf.Config) context.Context {
			body(t)
			return ctx
		}).Feature()
}

// await takes a cell's visits until it has a result, and makes that the test's.
func (tb *table) await(t *testing.T, index int, visits <-chan visit) {
	for waiting := true; waiting; {
		select {
		case do := <-visits:
			do(t)
		case <-tb.runner.done[index]:
			waiting = false
		case <-tb.runner.ended:
			waiting = false
		}
	}
	switch result, err := tb.runner.result(index); {
	case err != nil:
		t.Error(err)
	case !result.Verdict.OK():
		t.Error("\n" + result.Text())
	case result.Verdict != diagnose.Pass:
		t.Skip(result.SkipMessage())
	}
}

// assess tests the user's features against a cell's cluster, up to the first that fails.
func assess(ctx context.Context, t *testing.T, cluster run.Access, checks []features.Feature) error {
	config, err := configFor(cluster)
	if err != nil {
		return err
	}
	environment, err := env.NewWithContext(ctx, config)
	if err != nil {
		return err
	}
	for _, check := range checks {
		if environment.Test(t, check); t.Failed() {
			return fmt.Errorf("the feature %q failed: see the output of %s", check.Name(), t.Name())
		}
	}
	return nil
}
