package scenario

import (
	"context"

	"github.com/seatrial/seatrial/internal/spec"
)

func init() {
	register("inject", action{
		describe: func(s spec.Step) string { return "inject " + string(s.Inject) },
		do:       func(l *Live, ctx context.Context, s spec.Step) error { return l.faults.Inject(ctx, s.Inject) },
	})
	register("heal", action{
		describe: func(s spec.Step) string { return "heal " + string(s.Heal) },
		do:       func(l *Live, ctx context.Context, s spec.Step) error { return l.faults.Heal(ctx, s.Heal) },
	})
}
