package step

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// inject returns once the fault has been seen to bite.
func (a *Actor) inject(ctx context.Context, fault spec.Fault) error {
	if err := a.Rewatch(); err != nil {
		return err
	}
	a.CollectLogs(ctx)
	inject := map[spec.Fault]func(context.Context, *evidence.Evidence) error{
		spec.AdmissionDown:        a.admissionDown,
		spec.AdmissionUnreachable: a.admissionUnreachable,
		spec.PodsKilled:           a.killPods,
		spec.APIServerRestarted:   a.restartAPIServer,
		spec.NamespaceEmptied:     a.emptyNamespace,
		spec.NodeDrained:          a.drainNode,
	}[fault]
	if a.cluster.Podless {
		inject = a.exposeWebhooks
	}
	if err := inject(ctx, a.Evidence(ctx)); err != nil {
		return err
	}
	if !fault.Lasts() {
		a.end(fault, "")
	}
	return nil
}

func (a *Actor) heal(ctx context.Context, fault spec.Fault) error {
	heal := a.healer[fault]
	if heal == nil {
		return nil
	}
	refusal, err := heal(ctx)
	if err == nil {
		delete(a.healer, fault)
		a.end(fault, refusal)
	}
	return err
}

// begin records the start of a fault, unless it is in force already.
func (a *Actor) begin(kind spec.Fault, effect string, targets []evidence.Ref) {
	a.update(func(e *evidence.Evidence) {
		if !e.During(time.Now(), kind) {
			e.Faults = append(e.Faults, evidence.Fault{Kind: kind, Effect: effect, Targets: targets, Start: time.Now()})
		}
	})
}

// end records the end of a fault, if it is in force.
func (a *Actor) end(kind spec.Fault, refusal string) {
	a.update(func(e *evidence.Evidence) {
		for i := range e.Faults {
			if f := &e.Faults[i]; f.Kind == kind && f.End.IsZero() {
				f.End, f.Refusal = time.Now(), refusal
			}
		}
	})
}

// awaitGone waits until none of some pods is left, which is how most faults are seen to bite.
func (a *Actor) awaitGone(ctx context.Context, doomed func(evidence.Pod) bool) error {
	var left evidence.Pod
	gone, err := a.await(ctx, func(e *evidence.Evidence) bool {
		i := slices.IndexFunc(e.Pods, func(p evidence.Pod) bool { return !p.Gone && doomed(p) })
		if i >= 0 {
			left = e.Pods[i]
		}
		return i < 0
	})
	if err == nil && !gone {
		return fmt.Errorf("the fault did not bite: %s is still there after %s", left.Ref, a.target.Timeout)
	}
	return err
}

func names[T fmt.Stringer](items []T) string {
	var list []string
	for _, item := range items {
		list = append(list, item.String())
	}
	return strings.Join(list, ", ")
}
