// Package ginkgo_test adds Seatrial's cells to a Ginkgo suite.
package ginkgo_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/e2e-framework/pkg/envconf"

	"github.com/seatrial/seatrial/e2e"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Greeter")
}

var _ = e2e.Describe("install conformance", e2e.Options{
	Matrix: "../matrix.yaml",
	Check: func(ctx context.Context, g Gomega, cell e2e.Cell, cluster *envconf.Config) {
		if cell.Scenario == "install" {
			var settings corev1.ConfigMap
			g.Expect(cluster.Client().Resources().Get(ctx, "greeter", cluster.Namespace(), &settings)).To(Succeed())
			g.Expect(settings.Data).To(HaveKeyWithValue("greeting", "ahoy"))
		}
	},
})
