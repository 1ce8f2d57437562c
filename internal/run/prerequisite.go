package run

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/step"
)

// prerequisites installs those that are not in yet, and returns the name of the one that it left out.
func (t *trial) prerequisites(ctx context.Context, withhold bool) (withheld string, err error) {
	for i, pkg := range t.packages.requires {
		if withhold && i == t.withheld {
			withheld = pkg.Release.Name
		}
		if withhold && i == t.withheld || slices.Contains(t.installed, i) {
			continue
		}
		err := t.actor.Aside(pkg.Target(t.cluster.Config).Namespace, func() error {
			actor, err := step.Start(ctx, t.cluster, step.Subject{Cell: t.cell, Current: pkg, Prerequisite: true}, &t.redactor)
			if err != nil {
				return err
			}
			defer actor.Close(ctx)
			defer t.noteImages(actor)
			sub := &trial{cellRun: t.cellRun, cluster: t.cluster, actor: actor, label: "prerequisite " + pkg.Release.Name + ": "}
			err = sub.run(ctx, []spec.Step{
				{Install: &spec.Install{}},
				{Expect: &spec.Expect{Checks: []spec.Check{spec.CheckReady, spec.CheckObjects, spec.CheckWebhooks, spec.CheckAPIServices}}},
			})
			switch {
			case errors.Is(err, step.ErrInstalled):
				t.notExercised("installing " + pkg.Release.Name + ": the cluster's own was used")
				return nil
			case err == nil && t.cluster.Podless:
				return actor.Disarm(ctx)
			}
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
			defer cancel()
			return errors.Join(err, actor.Adopt(ctx))
		})
		switch {
		case err == nil:
			t.installed = append(t.installed, i)
		case withheld == "" || ctx.Err() != nil: // otherwise it may need the one that is left out, and gets a second try
			return "", err
		}
	}
	return withheld, nil
}
