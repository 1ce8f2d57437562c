package install

import (
	"testing"

	"github.com/seatrial/seatrial/internal/spec"
)

// chartOf opens a chart named mine that has one template.
func chartOf(t *testing.T, release spec.Release, template string) *Package {
	release.Chart = &spec.Source{Path: tree(t, map[string]string{"Chart.yaml": chartYAML, "templates/a.yaml": template})}
	return open(t, release)
}

func TestTheChoiceOfNamespaceBreaksNoChart(t *testing.T) {
	pod := func(namespace, argument string) string {
		return "---\n{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: '" + namespace + "'}, " +
			"spec: {containers: [{image: a, args: ['" + argument + "']}]}}\n"
	}
	namespace := func(name string) string {
		return "---\n{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}\n"
	}
	const binding = "---\n{apiVersion: a/v1, kind: RoleBinding, metadata: {name: a}, subjects: [{name: a, namespace: default}]}\n"
	for name, c := range map[string]struct{ template, want string }{
		"it follows the release":      {pod("{{ .Release.Namespace }}", "kubernetes.default.svc"), "mine-system"},
		"it ships that namespace":     {namespace("mine-system") + pod("mine-system", ""), "default"},
		"it ships another":            {namespace("theirs") + pod("theirs", ""), "mine-system"},
		"it names another":            {pod("theirs", ""), "theirs"},
		"it names one of Kubernetes'": {pod("kube-system", ""), "mine-system"},
		"it has a subject in default": {pod("", "") + binding, "default"},
		"it dials a Service there":    {pod("", "db.default.svc:5432"), "default"},
	} {
		if got := chartOf(t, spec.Release{}, c.template).Target(nil).Namespace; got != c.want {
			t.Errorf("%s: the namespace is %s, want %s", name, got, c.want)
		}
	}
	if got := chartOf(t, spec.Release{Namespace: "given"}, pod("theirs", "")).Target(nil).Namespace; got != "given" {
		t.Errorf("the user's namespace gave way to %s", got)
	}
}
