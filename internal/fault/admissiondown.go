package fault

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() { register(spec.AdmissionDown, method{target: servesWebhook, inject: takeWebhooksDown}) }

func servesWebhook(e *evidence.Evidence) error {
	if _, workloads := servedWebhooks(e); len(workloads) > 0 {
		return nil
	}
	// Where no pod runs, the add-on's programs have had no chance to register one.
	return cmp.Or(e.Require(spec.RunsPods), notApplicable("the add-on serves no admission webhook"))
}

// servedWebhooks finds the admission webhooks that the add-on's own workloads serve, and those workloads.
func servedWebhooks(e *evidence.Evidence) (hooks []evidence.Webhook, workloads []evidence.Workload) {
	for _, w := range e.Webhooks {
		behind := e.Behind(w.Service)
		if !w.Admission() || len(behind) == 0 {
			continue
		}
		hooks = append(hooks, w)
		for _, workload := range behind {
			if !workload.RunsOnce() && !slices.Contains(refs(workloads), workload.Ref) {
				workloads = append(workloads, workload)
			}
		}
	}
	return hooks, workloads
}

// takeWebhooksDown scales their servers to zero. Where no pod was ever up, the API server only has to start calling them.
func takeWebhooksDown(ctx context.Context, in *injection) error {
	_, workloads := servedWebhooks(in.before)
	targets := refs(workloads)
	if !in.Cluster.Can(spec.RunsPods) {
		in.Omit(evidence.Omission{What: "webhooks that are registered at run time", Lacks: spec.RunsPods})
		in.begin("no pod of "+names(targets)+" runs", targets...)
		return in.Cluster.CallWebhooks(ctx, true)
	}
	if i := slices.IndexFunc(targets, func(r evidence.Ref) bool { return r.Kind == "Pod" }); i >= 0 {
		return notApplicable("nothing would bring back %s, which serves a webhook", targets[i])
	}
	in.begin(names(targets)+" scaled to zero", targets...)
	in.heal = func(ctx context.Context) (string, error) {
		for _, w := range workloads {
			if err := scale(ctx, in, w, true); err != nil {
				return err.Error(), in.Cluster.Ping(ctx)
			}
		}
		return "", nil
	}
	for _, w := range workloads {
		if err := scale(ctx, in, w, false); err != nil {
			return fmt.Errorf("scale %s to zero: %w", w.Ref, err)
		}
	}
	return noEffect(in.AwaitGone(ctx, func(p evidence.Pod) bool { return slices.Contains(targets, p.Owner) }))
}

// scale takes a workload to zero or back, as `kubectl scale` does. A DaemonSet is given a selector that no node meets.
func scale(ctx context.Context, in *injection, w evidence.Workload, up bool) error {
	replicas, nowhere := int64(0), `"true"`
	if up {
		replicas = w.Replicas
		nowhere = "null"
	}
	if w.Kind == "DaemonSet" {
		return in.Objects.Patch(ctx, in.before, w.Ref, `{"spec":{"template":{"spec":{"nodeSelector":{"seatrial.dev/nowhere":`+nowhere+`}}}}}`)
	}
	return in.Objects.Patch(ctx, in.before, w.Ref, fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas), "scale")
}
