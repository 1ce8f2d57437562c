package step

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// killable reports whether a pod is the add-on's and something will replace it.
func killable(p evidence.Pod) bool {
	return p.Role == evidence.RoleAddon && p.Live() && !p.RunsOnce && p.Owner != p.Ref
}

func (a *Actor) killPods(ctx context.Context, e *evidence.Evidence) error {
	if !slices.ContainsFunc(e.Pods, killable) {
		return fmt.Errorf("%w: the add-on runs no pods", ErrNotApplicable)
	}
	a.begin(spec.PodsKilled, "all the add-on's pods were killed", nil)
	return a.replacePods(ctx, e, false, func(evidence.Pod) bool { return true })
}

// replacePods kills some of the add-on's pods and waits until they are gone. With running, it also waits until those
// that replace them have started, or have been refused.
func (a *Actor) replacePods(ctx context.Context, e *evidence.Evidence, running bool, chosen func(evidence.Pod) bool) error {
	start := time.Now()
	var owners []evidence.Ref
	for _, p := range e.Pods {
		if !killable(p) || !chosen(p) {
			continue
		}
		owners = append(owners, p.Owner)
		err := a.cluster.Client.CoreV1().Pods(p.Namespace).Delete(ctx, p.Name, metav1.DeleteOptions{GracePeriodSeconds: ptr.To[int64](1)})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("kill %s: %w", p.Ref, err)
		}
	}
	if err := a.awaitGone(ctx, func(p evidence.Pod) bool { return slices.Contains(owners, p.Owner) && p.Created.Before(start) }); err != nil || !running {
		return err
	}
	var absent, refused []evidence.Ref
	_, err := a.await(ctx, func(e *evidence.Evidence) bool {
		absent, refused = nil, nil
		for _, w := range e.Workloads {
			switch {
			case !slices.Contains(owners, w.Ref) || slices.ContainsFunc(e.PodsOf(w.Ref), started):
			case w.Refusal != "":
				refused = append(refused, w.Ref)
			default:
				absent = append(absent, w.Ref)
			}
		}
		return len(absent) == 0
	})
	if missing := slices.Concat(absent, refused); len(missing) > 0 {
		a.skip(fmt.Sprintf("%s: no new pod started while the fault lasted", names(missing)))
	}
	return err
}

func started(p evidence.Pod) bool {
	return slices.ContainsFunc(p.Containers, func(c evidence.Container) bool { return !c.Running.IsZero() || len(c.Exits) > 0 })
}

func (a *Actor) restartAPIServer(ctx context.Context, _ *evidence.Evidence) error {
	a.begin(spec.APIServerRestarted, "the API server was killed, and came back", nil)
	return a.cluster.RestartAPIServer(ctx)
}
