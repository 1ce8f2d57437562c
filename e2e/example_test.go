package e2e_test

import (
	"context"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/e2e-framework/pkg/envconf"

	"github.com/seatrial/seatrial/e2e"
)

func ExampleDescribe() {
	var _ = e2e.Describe("install conformance", e2e.Options{
		Matrix:  "../../matrix.yaml",
		Profile: "quick",
		Check: func(ctx context.Context, g Gomega, cell e2e.Cell, cluster *envconf.Config) {
			if cell.Scenario == "install" {
				var settings corev1.ConfigMap
				g.Expect(cluster.Client().Resources().Get(ctx, "mine", cluster.Namespace(), &settings)).To(Succeed())
				g.Expect(settings.Data).To(HaveKey("queues"))
			}
		},
	})
}
