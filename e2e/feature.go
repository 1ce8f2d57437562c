package e2e

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"
	"testing"

	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

// A visit is work on a cell's cluster that needs the test of the cell's feature.
type visit func(*testing.T)

// feature names and labels a cell. Its body is a setup step, which no filter of assessments can leave out.
func feature(c spec.Cell, body func(*testing.T)) features.Feature {
	addon, variant, _ := strings.Cut(c.Addon, "/")
	variant = cmp.Or(variant, "default")
	words := []string{addon, variant, c.Kubernetes.String(), c.Scenario.Name}
	for _, qualifier := range c.Key().Qualifiers() {
		words = append(words, strings.NewReplacer(" ", "-", "/", "-").Replace(qualifier))
	}
	builder := features.New(path.Join(words...)).
		WithLabel("addon", addon).WithLabel("variant", variant).
		WithLabel("k8s", c.Kubernetes.String()).WithLabel("scenario", c.Scenario.Name)
	if installer := c.Key().Installer; installer != "" {
		builder = builder.WithLabel("installer", installer)
	}
	return builder.
		Setup(func(ctx context.Context, t *testing.T, _ *envconf.Config) context.Context {
			body(t)
			return ctx
		}).Feature()
}

// await takes a cell's visits until it has a result, and makes that the test's.
func (tb *table) await(t *testing.T, index int, visits <-chan visit) {
	for waiting := true; waiting; {
		select {
		case do := <-visits:
			do(t)
		case <-tb.runner.done[index]:
			waiting = false
		case <-tb.runner.ended:
			waiting = false
		}
	}
	switch result, err := tb.runner.result(index); {
	case err != nil:
		t.Error(err)
	case !result.Verdict.OK():
		t.Error("\n" + result.Text())
	case result.Verdict != diagnose.Pass:
		t.Skip(result.SkipMessage())
	}
}

// assess tests the user's features against a cell's cluster, up to the first that fails.
func assess(ctx context.Context, t *testing.T, cluster run.Access, checks []features.Feature) error {
	config, err := configFor(cluster)
	if err != nil {
		return err
	}
	environment, err := env.NewWithContext(ctx, config)
	if err != nil {
		return err
	}
	for _, check := range checks {
		if environment.Test(t, check); t.Failed() {
			return fmt.Errorf("the feature %q failed: see the output of %s", check.Name(), t.Name())
		}
	}
	return nil
}
