package spec

import (
	"fmt"
	"testing"

	"github.com/seatrial/seatrial/internal/versions"
)

func TestEveryDefinitionPlansEverywhere(t *testing.T) {
	project(t, nil)
	for addon, definition := range builtinAddons() {
		s := Selection{Addons: []string{string(addon)}, Kubernetes: "1.15-latest", Scenarios: list("all")}
		for _, variant := range namesOf(definition.Variants) {
			s.Addons = append(s.Addons, string(addon)+"/"+variant)
		}
		equal(t, string(addon), len(mustPlan(t, s)), len(s.Addons)*len(versions.All())*inAll())
	}
}

func TestDefinitions(t *testing.T) {
	const (
		volcanoGit = "https://github.com/volcano-sh/volcano//installer/helm/chart/volcano?ref="
		kueueGit   = "https://github.com/kubernetes-sigs/kueue//"
		hugegraph  = "https://raw.githubusercontent.com/apache/hugegraph-computer/"
	)
	for _, tc := range []struct{ entry, kubernetes, source, smokeAPI string }{
		{"use: volcano, version: v1.0.1", "1.17", volcanoGit + "v1.0.1", "batch.volcano.sh/v1alpha1"},
		{"use: volcano, version: v1.5.0", "1.23", volcanoGit + "v1.5.0", "batch.volcano.sh/v1alpha1"},
		{"use: volcano, version: 1.9.0", "1.23", "https://volcano-sh.github.io/helm-charts volcano 1.9.0", "batch.volcano.sh/v1alpha1"},
		{"use: volcano/manifest", "1.34", "https://raw.githubusercontent.com/volcano-sh/volcano/v1.15.1/installer/volcano-development.yaml", "batch.volcano.sh/v1alpha1"},
		{"use: kueue", "1.34", "oci://registry.k8s.io/kueue/charts/kueue 0.17.0", "kueue.x-k8s.io/v1beta2"},
		{"use: kueue/kustomize", "1.34", kueueGit + "config/default?ref=v0.17.0", "kueue.x-k8s.io/v1beta2"},
		{"use: kueue, version: v0.6.1", "1.25", kueueGit + "charts/kueue?ref=v0.6.1", "kueue.x-k8s.io/v1beta1"},
		{"use: kueue, version: a68c958", "1.25", kueueGit + "charts/kueue?ref=a68c95860549a85061ae53db73d32de4df3c3446", "kueue.x-k8s.io/v1beta1"},
		{"use: cert-manager", "1.16", "https://charts.jetstack.io cert-manager v1.5.3", "cert-manager.io/v1"},
		{"use: cert-manager", "1.23", "https://charts.jetstack.io cert-manager v1.7.2", "cert-manager.io/v1"},
		{"use: cert-manager", "1.34", "https://charts.jetstack.io cert-manager v1.21.1", "cert-manager.io/v1"},
		{"use: cert-manager, version: v1.21.1", "1.23", "https://charts.jetstack.io cert-manager v1.21.1", "cert-manager.io/v1"},
		{"use: metrics-server", "1.34", "https://kubernetes-sigs.github.io/metrics-server/ metrics-server 3.13.1", ""},
		{"use: hugegraph-computer, version: 1c60eee", "1.23",
			hugegraph + "1c60eeef9b86f25d0a209553ebf13b1af45987e0/computer-k8s-operator/manifest/hugegraph-computer-crd.v1.yaml", ""},
		{"use: hugegraph-computer, version: a6b2fb2", "1.23",
			hugegraph + "a6b2fb289e14596987f99e4029a569a5e37a38b8/computer/computer-k8s-operator/manifest/hugegraph-computer-crd.v1.yaml", ""},
	} {
		t.Run(tc.entry, func(t *testing.T) {
			project(t, files{"matrix.yaml": "addons: {a: {" + tc.entry + "}}"})
			c := planOne(t, "a", tc.kubernetes, "install")
			equal(t, "source", c.Current().firstSource(), tc.source)
			equal(t, "not applicable", c.NotApplicable, "")
			if tc.smokeAPI != "" {
				equal[any](t, "the smoke workload's API", c.Current().Smoke.Objects[0]["apiVersion"], tc.smokeAPI)
			}
		})
	}
}

func TestCertManagerInstallsItsCRDs(t *testing.T) {
	project(t, nil)
	for kubernetes, want := range map[string]string{
		"1.23": "true map[enabled:false] <nil>",
		"1.34": "<nil> map[enabled:true] map[tag:v1.21.1]",
	} {
		v := planOne(t, "cert-manager", kubernetes, "install").Current().Values
		equal(t, kubernetes, fmt.Sprintf("%v %v %v", v["installCRDs"], v["crds"], v["image"]), want)
	}
}

func TestProvider(t *testing.T) {
	for group, want := range map[string]string{
		"cert-manager.io": "cert-manager", "acme.cert-manager.io": "cert-manager", "trust.cert-manager.io": "trust-manager",
		"networking.istio.io": "Istio", "gateway.networking.k8s.io": "Gateway API",
		"networking.k8s.io": "", "notistio.io": "", "": "",
	} {
		equal(t, group, Provider(group), want)
	}
}
