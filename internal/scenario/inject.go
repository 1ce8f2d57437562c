package scenario

import "context"

func init() {
	register("inject", func(l *Live, ctx context.Context, op Op) error { return l.faults.Inject(ctx, op.Inject) })
	register("heal", func(l *Live, ctx context.Context, op Op) error { return l.faults.Heal(ctx, op.Heal) })
}
