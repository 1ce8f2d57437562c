package e2e

import (
	"context"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/e2e-framework/pkg/envconf"

	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

func runCheck(t *testing.T, check func(context.Context, gomega.Gomega, Cell, *envconf.Config)) error {
	t.Helper()
	cell := spec.Cell{Addon: "mine", Kubernetes: versions.Kubernetes{Minor: 34}, Scenario: &spec.Scenario{Name: "install"}}
	access := run.Access{Config: &rest.Config{Host: "http://127.0.0.1:1"}, Kubeconfig: "/kubeconfig", Namespace: "ns"}
	return Options{Check: check}.check(t.Context(), cell, access)
}

func TestCheckGetsItsCellAndCluster(t *testing.T) {
	g := gomega.NewWithT(t)
	var cell Cell
	var cluster *envconf.Config
	err := runCheck(t, func(_ context.Context, _ gomega.Gomega, c Cell, config *envconf.Config) { cell, cluster = c, config })
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Expect(cell).To(gomega.Equal(Cell{"mine", "1.34", "install"}))
	g.Expect([]string{cluster.Client().RESTConfig().Host, cluster.KubeconfigFile(), cluster.Namespace()}).
		To(gomega.Equal([]string{"http://127.0.0.1:1", "/kubeconfig", "ns"}))
}

func TestCheckFailureBecomesAnError(t *testing.T) {
	for want, check := range map[string]func(gomega.Gomega){
		`^\S+check_test.go:\d+: Expected\s+<int>: 1`: func(g gomega.Gomega) {
			g.Expect(1).To(gomega.Equal(2))
			t.Error("the check went on after a failed assertion")
		},
		`^\S+check_test.go:\d+: Timed out`:  func(g gomega.Gomega) { g.Eventually(false, time.Millisecond).Should(gomega.BeTrue()) },
		`(?s)panicked: boom.*check_test.go`: func(gomega.Gomega) { panic("boom") },
		`assert through g`:                  func(gomega.Gomega) { panic(types.GinkgoErrors.UncaughtGinkgoPanic(types.CodeLocation{})) },
	} {
		err := runCheck(t, func(_ context.Context, g gomega.Gomega, _ Cell, _ *envconf.Config) { check(g) })
		gomega.NewWithT(t).Expect(err).To(gomega.MatchError(gomega.MatchRegexp(want)))
	}
}
