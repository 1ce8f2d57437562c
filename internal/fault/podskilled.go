package fault

import (
	"context"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() { register(spec.PodsKilled, method{target: hasReplaceablePods, inject: killPods}) }

var errNoPods = notApplicable("the add-on runs no pods")

func hasReplaceablePods(e *evidence.Evidence) error {
	if len(replaceablePods(e)) == 0 {
		return errNoPods
	}
	return nil
}

func killPods(ctx context.Context, in *injection) error {
	in.begin("all the add-on's pods were killed")
	return noEffect(in.DeletePods(ctx, replaceablePods(in.before)))
}

func replaceablePods(e *evidence.Evidence) []evidence.Pod {
	return lists.Filter(e.Pods, evidence.Pod.Replaceable)
}
