package scenario

import (
	"context"
	"errors"
	"slices"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/probe"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// Live is the Source of a real cluster.
type Live struct {
	Trial  *trial.Trial
	faults *fault.Injector
	prober *probe.Prober
	// earlier is the release before the last upgrade.
	earlier       trial.Installation
	prerequisites prerequisites
	goCheck       func(ctx context.Context, namespace string) error
	// renders has what each operation put in.
	renders []evidence.Render
	history history
	// halfUpgraded is set while the last operation is an upgrade that was broken off.
	halfUpgraded bool
	// followed is set once the workloads that a command installed have shown which namespace is the add-on's.
	followed bool
}

// Options say what a Live installs, and who hears of it.
type Options struct {
	Subject trial.Subject
	// Requires are the cell's prerequisites, and RequiresFrom the older releases of those that are to be upgraded.
	Requires, RequiresFrom []*install.Package
	// GoCheck is for a program that was compiled with one. It is told the add-on's namespace.
	GoCheck  func(ctx context.Context, namespace string) error
	Redactor *redact.Redactor
	Observer Observer
}

// Start begins to record on a cluster. The caller ends that with Close or Detach.
func Start(ctx context.Context, c *cluster.Cluster, o Options) (*Live, error) {
	t, err := trial.Start(ctx, c, o.Subject, o.Redactor)
	if err != nil {
		return nil, err
	}
	return &Live{
		Trial: t, faults: fault.NewInjector(t), prober: probe.NewProber(t),
		prerequisites: prerequisites{packages: o.Requires, older: o.RequiresFrom, observer: o.Observer}, goCheck: o.GoCheck,
	}, nil
}

// An action carries out one kind of operation. Each registers itself in its own file, under the operation's key.
type action func(*Live, context.Context, Op) error

var actions = map[string]action{}

func register(key string, a action) { actions[key] = a }

// Act implements Source.
func (l *Live) Act(ctx context.Context, op Op) error {
	l.Trial.Update(func(e *evidence.Evidence) { e.Check = evidence.Check{} })
	l.prober.StopWatching()
	if op.Install != nil && l.Trial.Cluster.Can(spec.RunsPods) {
		defer l.prober.WhileInstallerWaits(ctx)()
	}
	return actions[op.Key](l, ctx, op)
}

// Expect implements Source.
func (l *Live) Expect(ctx context.Context, step spec.Expect) (Probes, error) {
	return l.prober.Begin(ctx, step)
}

// Evidence implements Source.
func (l *Live) Evidence(ctx context.Context, logs bool) *evidence.Evidence {
	if logs {
		l.Trial.Recorder.CollectLogs(ctx)
	}
	return l.Trial.Evidence(ctx)
}

// Omissions implements Source.
func (l *Live) Omissions(context.Context) []evidence.Omission { return l.Trial.Omissions() }

// Changed implements Source.
func (l *Live) Changed() <-chan struct{} { return l.Trial.Recorder.Changed() }

// Err implements Source.
func (l *Live) Err() error { return l.Trial.Recorder.Err() }

// Ping implements Source.
func (l *Live) Ping(ctx context.Context) error {
	return errors.Join(l.Err(), l.Trial.Cluster.Ping(ctx))
}

// Images lists every image that the add-on and its prerequisites have asked for.
func (l *Live) Images() []evidence.Image {
	return slices.Concat(l.prerequisites.images, l.Trial.Images())
}

// Record returns what is to be written into the cell's folder, with e as its evidence.
func (l *Live) Record(e *evidence.Evidence) evidence.Record {
	record := l.Trial.Recorder.Record(e)
	record.Renders = l.renders
	return record
}

// Detach ends the recording, and leaves the faults in force so that the user sees what the judge saw.
func (l *Live) Detach() {
	l.prober.StopWatching()
	l.Trial.Recorder.Stop()
	for _, prerequisite := range l.prerequisites.behind {
		prerequisite.Detach()
	}
}

// Close heals what is still injected, and ends the recording.
// The cluster is not used again if healing fails, or if the add-on may have changed a node.
func (l *Live) Close(ctx context.Context) {
	if healed := l.faults.HealAll(ctx); !healed || l.Trial.Recorder.Intrusive() {
		l.Trial.Cluster.MarkDirty()
	}
	l.Detach()
}

// Leave removes the add-on from a user's cluster as its users would, so that its hooks and finalizers do their work.
// The cluster itself removes whatever else Seatrial has created, so a failure here does no harm.
func (l *Live) Leave(ctx context.Context) {
	t := l.Trial
	if op := t.Evidence(ctx).Latest(); op.Action != "" && op.Action != evidence.Uninstall {
		_ = t.DeleteSmoke(ctx)
		t.Installed().Package.Uninstall(ctx, t.Target(), t.Installed().Render)
		_ = t.AwaitCommand() // what an uninstall command was kept from deleting is the user's
	}
}
