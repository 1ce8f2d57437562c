package scenario

import (
	"context"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() {
	register("run", func(l *Live, ctx context.Context, op Op) error {
		return l.runCommand(ctx, op.Run, evidence.StepCommand)
	})
	register(smokeCommandKey, func(l *Live, ctx context.Context, _ Op) error {
		return l.runCommand(ctx, l.Trial.SmokeWorkload().Run, evidence.SmokeCommand)
	})
	register(goCheckKey, (*Live).runGoCheck)
}

func (l *Live) runCommand(ctx context.Context, command *spec.Command, kind evidence.TestKind) error {
	return l.Trial.AsTest(ctx, func() error {
		test, err := l.Trial.RunTest(ctx, command)
		test.Kind = kind
		l.prober.NoteTest(test)
		return err
	})
}

func (l *Live) runGoCheck(ctx context.Context, _ Op) error {
	return l.Trial.AsTest(ctx, func() error {
		test := evidence.Test{Kind: evidence.GoCheck, Start: time.Now()}
		if err := l.goCheck(ctx, l.Trial.Target().Namespace); err != nil {
			test.Error = err.Error()
		}
		l.prober.NoteTest(test)
		return nil
	})
}
