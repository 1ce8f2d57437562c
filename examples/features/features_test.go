// Package features_test tests Seatrial's cells as features of e2e-framework.
package features_test

import (
	"context"
	"log"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/seatrial/seatrial/e2e"
)

var testenv env.Environment

func TestMain(m *testing.M) {
	var err error
	if testenv, err = env.NewFromFlags(); err != nil {
		log.Fatal(err)
	}
	os.Exit(testenv.Run(m))
}

func TestConformance(t *testing.T) {
	e2e.Test(t, testenv, e2e.Options{Matrix: "../matrix.yaml"}, func(cell e2e.Cell) []features.Feature {
		if cell.Scenario != "install" {
			return nil
		}
		return []features.Feature{features.New("settings").Assess("hold the greeting", holdTheGreeting).Feature()}
	})
}

func holdTheGreeting(ctx context.Context, t *testing.T, cluster *envconf.Config) context.Context {
	var settings corev1.ConfigMap
	if err := cluster.Client().Resources().Get(ctx, "greeter", cluster.Namespace(), &settings); err != nil {
		t.Fatal(err)
	}
	if got := settings.Data["greeting"]; got != "ahoy" {
		t.Errorf("the greeting is %q, want ahoy", got)
	}
	return ctx
}
