package scenario

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() { register("delete", (*Live).delete) }

func (l *Live) delete(ctx context.Context, step Op) error {
	t := l.Trial
	if step.Delete.Smoke {
		for _, o := range slices.Backward(t.Smoke()) {
			t.BeginDeleting(ctx, o)
		}
	}
	if !step.Delete.Namespaces {
		return ctx.Err()
	}
	if lacks, incapable := t.Cluster.Lacks(spec.Disposable); incapable {
		t.Omit(evidence.Omission{What: "deleting the add-on's namespace", Lacks: lacks})
		return ctx.Err()
	}
	unrelated := t.Namespace(evidence.ProbePrefix + "-unrelated")
	if err := t.Objects.Create(ctx, unrelated); err != nil {
		t.Omit(evidence.Omission{What: "deleting somebody else's namespace", Why: "none could be made"})
	} else {
		t.BeginDeleting(ctx, unrelated)
	}
	_, err := t.DeleteOwnNamespaces(ctx, t.Evidence(ctx))
	return err
}
