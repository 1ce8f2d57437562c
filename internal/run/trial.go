package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/step"
)

// A trial takes one subject through steps on one cluster, and asks the judge as the evidence grows.
type trial struct {
	*cellRun
	cluster *cluster.Cluster
	actor   *step.Actor
	allow   []spec.Exception
	// label starts the names of a prerequisite's steps.
	label string
	// withheld is the index of the prerequisite that a step may leave out, and installed lists those that are in.
	withheld  int
	installed []int

	findings []diagnose.Finding
	// judged is the evidence behind the first failure, or else the last judgement.
	judged *evidence.Evidence
}

func (t *trial) run(ctx context.Context, steps []spec.Step) error {
	for i, s := range steps {
		withheld := ""
		if s.Install != nil && t.label == "" {
			var err error
			if withheld, err = t.prerequisites(ctx, s.Install.Withhold); err != nil {
				return err
			}
		}
		began := time.Now()
		t.progress(t.label + describe(s))
		result, err := t.step(ctx, s, withheld, i+1 < len(steps) && steps[i+1].Expect != nil)
		t.span("step", t.label+describe(s), began, time.Now())
		if errors.Is(err, step.ErrNeedsPods) {
			t.notExercised(fmt.Sprintf("the scenario's steps from %q on, which %s", describe(s), err))
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s: %w", describe(s), err)
		}
		if err := t.conclude(ctx, result); err != nil {
			return err
		}
		if result.Failed() && (!s.Continue || result.Blocked()) {
			if left := len(steps) - i - 1; left > 0 && t.label == "" {
				t.notExercised(fmt.Sprintf("the scenario's steps from %q on", describe(steps[i+1])))
			}
			return nil
		}
	}
	return nil
}

// step carries out one step. What an action has done is judged by the expect step after it, or else at once.
func (t *trial) step(ctx context.Context, s spec.Step, withheld string, expectFollows bool) (diagnose.Result, error) {
	if s.Expect != nil {
		return t.expect(ctx, *s.Expect)
	}
	if err := t.act(ctx, s, withheld); err != nil || expectFollows {
		return diagnose.Result{}, err
	}
	return t.expect(ctx, spec.Expect{})
}

// conclude keeps a step's findings. One that is the lab's fault, or the old release's, ends the cell as an error.
func (t *trial) conclude(ctx context.Context, result diagnose.Result) error {
	if result.Trouble != "" {
		return errors.New(result.Trouble)
	}
	if result.Failed() {
		if err := errors.Join(t.cluster.AuditError(), t.cluster.Ping(ctx)); err != nil {
			return err
		}
		if f := result.Findings[0]; t.judged.Addon.Bystander && len(t.judged.Operations) == 1 {
			what := cmp.Or(strings.TrimSuffix(t.label, ": "), "the upgradeFrom release")
			return fmt.Errorf("%s does not come up: %s: %s: %s %s", what, f.Cause, f.Object, f.Message, strings.Join(f.Evidence[:min(2, len(f.Evidence))], "; "))
		}
	}
	if t.label == "" {
		t.notExercised(result.NotExercised...)
	}
	for _, f := range result.Findings {
		if !slices.ContainsFunc(t.findings, func(g diagnose.Finding) bool {
			return g.Cause == f.Cause && g.Object == f.Object && g.Warning == f.Warning
		}) {
			t.findings = append(t.findings, f)
		}
	}
	return nil
}
