package step

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// servers finds the admission webhooks that the add-on's own workloads serve, and those workloads.
func servers(e *evidence.Evidence) (hooks []evidence.Webhook, workloads []evidence.Workload, err error) {
	for _, w := range e.Webhooks {
		behind := e.Behind(w.Service)
		if !w.Admission() || len(behind) == 0 {
			continue
		}
		hooks = append(hooks, w)
		for _, workload := range behind {
			if workload.Kind != "Job" && !slices.Contains(refs(workloads), workload.Ref) {
				workloads = append(workloads, workload)
			}
		}
	}
	if len(workloads) == 0 {
		return nil, nil, fmt.Errorf("%w: the add-on serves no admission webhook", ErrNotApplicable)
	}
	return hooks, workloads, nil
}

func refs(workloads []evidence.Workload) []evidence.Ref {
	var list []evidence.Ref
	for _, w := range workloads {
		list = append(list, w.Ref)
	}
	return list
}

func (a *Actor) admissionDown(ctx context.Context, e *evidence.Evidence) error {
	_, workloads, err := servers(e)
	if err != nil {
		return err
	}
	targets := refs(workloads)
	if i := slices.IndexFunc(targets, func(r evidence.Ref) bool { return r.Kind == "Pod" }); i >= 0 {
		return fmt.Errorf("%w: nothing would bring back %s, which serves a webhook", ErrNotApplicable, targets[i])
	}
	a.begin(spec.AdmissionDown, names(targets)+" scaled to zero", targets)
	a.healer[spec.AdmissionDown] = func(ctx context.Context) (string, error) {
		for _, w := range workloads {
			if err := a.scale(ctx, e, w, true); err != nil {
				return err.Error(), a.cluster.Ping(ctx)
			}
		}
		return "", nil
	}
	for _, w := range workloads {
		if err := a.scale(ctx, e, w, false); err != nil {
			return fmt.Errorf("scale %s to zero: %w", w.Ref, err)
		}
	}
	return a.awaitGone(ctx, func(p evidence.Pod) bool { return slices.Contains(targets, p.Owner) })
}

// scale takes a workload to zero or back, as `kubectl scale` does. A DaemonSet is given a selector that no node meets.
func (a *Actor) scale(ctx context.Context, e *evidence.Evidence, w evidence.Workload, up bool) error {
	replicas, nowhere := int64(0), `"true"`
	if up {
		replicas, nowhere = w.Replicas, "null"
	}
	patch, subresource := fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas), []string{"scale"}
	if w.Kind == "DaemonSet" {
		patch, subresource = `{"spec":{"template":{"spec":{"nodeSelector":{"seatrial.dev/nowhere":`+nowhere+`}}}}}`, nil
	}
	_, err := a.cluster.Dynamic.Resource(e.Served.Versions(w.Group, w.Kind)[0].GVR()).Namespace(w.Namespace).
		Patch(ctx, w.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	return err
}

func (a *Actor) admissionUnreachable(ctx context.Context, e *evidence.Evidence) error {
	hooks, workloads, err := servers(e)
	if err != nil {
		return err
	}
	var unblocks []func(context.Context) error
	a.healer[spec.AdmissionUnreachable] = func(ctx context.Context) (string, error) {
		var errs []error
		for _, unblock := range unblocks {
			errs = append(errs, unblock(ctx))
		}
		return "", errors.Join(errs...)
	}
	blocked := map[string]bool{}
	var hung []string
	for _, w := range hooks {
		service, _ := e.Service(w.Service)
		hung = append(hung, w.Name)
		if key := fmt.Sprint(service.IP, w.Port); !blocked[key] {
			blocked[key] = true
			unblock, err := a.cluster.Block(ctx, service.IP, w.Port)
			if err != nil {
				return fmt.Errorf("block %s: %w", w.Service, err)
			}
			unblocks = append(unblocks, unblock)
			if err := a.proveHung(ctx, service.IP, w.Port); err != nil {
				return err
			}
		}
	}
	targets := refs(workloads)
	a.begin(spec.AdmissionUnreachable, fmt.Sprintf("the API server's calls to %s hang", strings.Join(slices.Compact(hung), ", ")), targets)
	return a.replacePods(ctx, e, true, func(p evidence.Pod) bool { return !slices.Contains(targets, p.Owner) })
}

func (a *Actor) proveHung(ctx context.Context, ip string, port int32) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	conn, err := a.cluster.Dial(ctx, ip, port)
	if unanswered := new(cluster.ConnectError); errors.As(err, &unanswered) && unanswered.Hung {
		return nil
	}
	if err == nil {
		err = errors.Join(errors.New("it still answers"), conn.Close())
	}
	return fmt.Errorf("the fault did not bite on %s: %w", ip, err)
}
