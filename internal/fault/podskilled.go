package fault

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() {
	register(spec.PodsKilled, method{needs: []evidence.Capability{evidence.RunsPods, evidence.Disposable}, inject: killPods})
}

func killPods(ctx context.Context, in *injection) error {
	pods := replaceablePods(in.before)
	if len(pods) == 0 {
		return notApplicable("the add-on runs no pods")
	}
	in.begin("all the add-on's pods were killed")
	return noEffect(in.DeletePods(ctx, pods))
}

func replaceablePods(e *evidence.Evidence) []evidence.Pod {
	return slices.DeleteFunc(slices.Clone(e.Pods), func(p evidence.Pod) bool { return !p.Replaceable() })
}
