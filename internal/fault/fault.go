// Package fault injects and heals faults. Each fault is one file here, and one row in package spec.
package fault

import (
	"context"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

// A method is the way to inject a fault.
type method struct {
	// target, if set, returns an error unless the add-on has what the fault acts on.
	target func(*evidence.Evidence) error
	// inject returns once the fault has been seen to take effect.
	inject func(context.Context, *injection) error
}

var methods = map[spec.Fault]method{}

func register(kind spec.Fault, m method) { methods[kind] = m }

// CheckTarget returns a *NotApplicableError where the evidence shows nothing for the fault to act on,
// and an *spec.IncapableError where its cluster could not have shown it.
func CheckTarget(kind spec.Fault, e *evidence.Evidence) error {
	if target := methods[kind].target; target != nil {
		return target(e)
	}
	return nil
}

// A NotApplicableError says why a fault finds nothing to act on.
type NotApplicableError struct{ Why string }

func (e *NotApplicableError) Error() string { return "nothing to act on: " + e.Why }

func notApplicable(format string, args ...any) error {
	return &NotApplicableError{Why: fmt.Sprintf(format, args...)}
}

// A healFunc ends a fault. refusal is the cluster's answer where the add-on stands in the way, and err a failure of the infrastructure.
type healFunc func(context.Context) (refusal string, err error)

// An Injector injects faults into one trial, and remembers how to heal them.
type Injector struct {
	trial   *trial.Trial
	healers map[spec.Fault]healFunc
}

// NewInjector returns an injector with no fault in force.
func NewInjector(t *trial.Trial) *Injector {
	return &Injector{trial: t, healers: map[spec.Fault]healFunc{}}
}

// An injection is one fault on its way in.
type injection struct {
	*trial.Trial
	kind spec.Fault
	// before is the evidence from just before the fault.
	before *evidence.Evidence
	// heal is set by a fault that lasts, as soon as there is something to undo.
	heal healFunc
}

// Inject injects a fault into a cluster that has the capabilities of its row.
func (i *Injector) Inject(ctx context.Context, kind spec.Fault) error {
	if err := i.trial.Recorder.Rewatch(); err != nil {
		return err
	}
	i.trial.Recorder.CollectLogs(ctx)
	in := &injection{Trial: i.trial, kind: kind, before: i.trial.Evidence(ctx)}
	if err := CheckTarget(kind, in.before); err != nil {
		return err
	}
	err := methods[kind].inject(ctx, in)
	if kind.Traits().DirtiesCluster {
		i.trial.Cluster.MarkDirty()
	}
	if in.heal != nil {
		i.healers[kind] = in.heal
	}
	if err == nil && !kind.Traits().Lasts {
		in.end("")
	}
	return err
}

// Heal ends a fault that lasts.
func (i *Injector) Heal(ctx context.Context, kind spec.Fault) error {
	refusal := ""
	if heal := i.healers[kind]; heal != nil {
		var err error
		if refusal, err = heal(ctx); err != nil {
			return err
		}
	}
	delete(i.healers, kind)
	i.trial.Update(func(e *evidence.Evidence) { e.EndFault(kind, refusal) })
	return nil
}

// HealAll heals what is still in force, and reports whether all of it was healed.
func (i *Injector) HealAll(ctx context.Context) bool {
	healed := true
	for _, heal := range i.healers {
		refusal, err := heal(ctx)
		healed = healed && refusal == "" && err == nil
	}
	return healed
}

// begin records the start of the fault. effect says what was done.
func (in *injection) begin(effect string, targets ...evidence.Ref) {
	in.Update(func(e *evidence.Evidence) { e.BeginFault(in.kind, effect, targets...) })
}

func (in *injection) end(refusal string) {
	in.Update(func(e *evidence.Evidence) { e.EndFault(in.kind, refusal) })
}

// noEffect words the error of a fault that was injected and did not take effect.
func noEffect(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the fault did not take effect: %w", err)
}

func refs(workloads []evidence.Workload) []evidence.Ref {
	return lists.Map(workloads, func(w evidence.Workload) evidence.Ref { return w.Ref })
}

func names(refs []evidence.Ref) string {
	return strings.Join(lists.Map(refs, evidence.Ref.String), ", ")
}
