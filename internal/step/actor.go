// Package step carries out a scenario's steps on one cluster. Steps act and record; they decide nothing.
package step

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/record"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/spec"
)

// ErrNotApplicable marks a fault that finds nothing to act on.
var ErrNotApplicable = errors.New("nothing to act on")

// A Subject is what an actor installs.
type Subject struct {
	Cell spec.Cell
	// Current is the release under test, or a prerequisite. Previous is nil without an upgradeFrom.
	Current, Previous *install.Package
	Prerequisite      bool
	// Public, if set, resolves an image as a stranger would.
	Public func(ctx context.Context, ref string) (digest string, err error)
}

// An Actor runs the steps for one subject. One step runs at a time, and Evidence may be called while it does.
type Actor struct {
	*record.Recorder
	cluster  *cluster.Cluster
	subject  Subject
	redactor *redact.Redactor
	claims   claims

	// What is installed, where, and the render that went in.
	installed *install.Package
	target    install.Target
	render    install.Render
	earlier   earlier
	// tested is the last render of the release under test.
	tested install.Render
	// before is the cluster before the first install, and kept what should survive an upgrade.
	before cluster.Inventory
	kept   []kept
	// smoke lists the smoke objects that are in the cluster, and refused the apply steps that no expect step has seen yet.
	smoke   []object
	refused []evidence.Request
	healer  map[spec.Fault]func(context.Context) (refusal string, err error)
	// furnished is set once a scenario has set up the add-on's namespace itself.
	furnished bool
	probes    int

	mu     sync.Mutex
	facts  evidence.Evidence
	images imageBook
	// skipped lists what could not be done, and gaps the checks that a podless cluster cannot make.
	skipped, gaps []string
}

// Start begins to record on a cluster.
func Start(ctx context.Context, c *cluster.Cluster, subject Subject, redactor *redact.Redactor) (*Actor, error) {
	a := &Actor{
		cluster: c, subject: subject, redactor: redactor, installed: subject.Current, target: subject.Current.Target(c.Config),
		healer: map[spec.Fault]func(context.Context) (string, error){},
	}
	a.target.NoPods, a.claims.shared, a.images.public = c.Podless, c.Borrowed, subject.Public
	a.facts.Addon = evidence.Addon{Release: a.target.Release, Namespace: a.target.Namespace, Intercepts: subject.Cell.Intercepts}
	if c.Borrowed {
		ctx = context.WithoutCancel(ctx) // an interrupted cell still has to find what it must remove
	}
	var err error
	if a.Recorder, err = record.Start(ctx, c, redactor, a.claims.of); err != nil {
		return nil, fmt.Errorf("watch the cluster: %w", err)
	}
	return a, nil
}

// Do carries out any step but an expect. withheld names the prerequisite that an install goes without.
// An error is the lab's: what the add-on does wrong is in the evidence.
func (a *Actor) Do(ctx context.Context, step spec.Step, withheld string) error {
	a.update(func(e *evidence.Evidence) { e.Check = evidence.Check{} })
	if err := a.admits(step); err != nil {
		return err
	}
	switch {
	case step.Install != nil:
		return a.install(ctx, *step.Install, withheld)
	case step.Upgrade != nil:
		return a.upgrade(ctx, *step.Upgrade)
	case step.Rollback != nil:
		return a.rollback(ctx)
	case step.Uninstall != nil:
		return a.uninstall(ctx, *step.Uninstall)
	case step.Apply != nil:
		return a.apply(ctx, step.Apply.Objects)
	case step.Inject != "":
		return a.inject(ctx, step.Inject)
	}
	return a.heal(ctx, step.Heal)
}

// Evidence returns all that is known now.
func (a *Actor) Evidence(ctx context.Context) *evidence.Evidence {
	troubles := a.cluster.Mirror.Troubles()
	a.mu.Lock()
	a.facts.Troubles = append(a.facts.Troubles, troubles...)
	e := a.facts
	e.Operations, e.Faults, e.Troubles = slices.Clone(e.Operations), slices.Clone(e.Faults), slices.Clone(e.Troubles)
	a.mu.Unlock()
	a.Fill(&e)
	e.Images = a.images.resolve(ctx, a.cluster, &e)
	return &e
}

// NotExercised lists what the steps could not do.
func (a *Actor) NotExercised() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.gaps) > 0 {
		return append(slices.Clone(a.skipped), "all that needs a running pod: "+strings.Join(a.gaps, ", "))
	}
	return slices.Clone(a.skipped)
}

func (a *Actor) skip(what string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.skipped = append(a.skipped, what)
}

func (a *Actor) update(change func(*evidence.Evidence)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.facts)
}

// await watches the evidence until done holds. It reports false if the add-on's timeout passes first.
func (a *Actor) await(ctx context.Context, done func(*evidence.Evidence) bool) (bool, error) {
	deadline := time.After(a.target.Timeout)
	for !done(a.Evidence(ctx)) {
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-deadline:
			return false, nil
		case <-time.After(250 * time.Millisecond):
		}
	}
	return true, nil
}

// Close heals what is still injected. It keeps the cluster from reuse if that fails, or if the add-on may have changed a node.
func (a *Actor) Close(ctx context.Context) {
	for _, heal := range a.healer {
		if refusal, err := heal(ctx); refusal != "" || err != nil {
			a.cluster.Spoil()
		}
	}
	if a.Intrusive() {
		a.cluster.Spoil()
	}
	a.Stop()
}
