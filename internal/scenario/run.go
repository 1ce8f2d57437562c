package scenario

import (
	"context"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func init() {
	register("run", action{do: (*Live).runCommand, describe: func(s spec.Step) string {
		if s.Implied {
			return "the smoke's command"
		}
		return "run " + s.Run.Args[0] // the arguments may hold a secret
	}})
}

// runCommand runs the step's command or, in an implied step, that of the installed release's smoke.
func (l *Live) runCommand(ctx context.Context, step spec.Step) error {
	t, command, kind := l.Trial, step.Run, evidence.StepCommand
	if step.Implied {
		command, kind = t.SmokeWorkload().Run, evidence.SmokeCommand
	}
	return t.AsTest(ctx, func() error {
		test, err := t.RunTest(ctx, command)
		test.Kind = kind
		l.prober.NoteTest(test)
		return err
	})
}
