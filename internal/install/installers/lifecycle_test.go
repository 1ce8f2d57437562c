//go:build e2e

package installers

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
)

func mapOf(name, annotations, data string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, annotations: {%s}}, data: {%s}}\n", name, annotations, data)
}

// hookedWidgets has a hook that makes a CRD, and a later one of its kind. The hooks between them leave the CRD time to be served.
func hookedWidgets(events string) files {
	hook := func(text string, weight int) string {
		return strings.Replace(text, "metadata: {", fmt.Sprintf("metadata: {annotations: {helm.sh/hook: '%s', helm.sh/hook-weight: '%d'}, ", events, weight), 1)
	}
	plain := widgets("v1", "{}")
	chart := files{"templates/crd.yaml": hook(plain["crds/a.yaml"], 0), "templates/widget.yaml": hook(plain["templates/a.yaml"], 2)}
	for i := range 10 {
		chart[fmt.Sprintf("templates/%d.yaml", i)] = hook(strings.Replace(configMap, "name: a", fmt.Sprint("name: between", i), 1), 1)
	}
	chart["templates/a.yaml"] = configMap
	return chart
}

// state lists a release's ConfigMaps and Widgets, with who wrote them in which way, and the statuses of its revisions.
func (s *server) state(t *testing.T, name string) (lines []string) {
	client := dynamic.NewForConfigOrDie(s.config)
	for _, resource := range []schema.GroupVersionResource{
		{Version: "v1", Resource: "configmaps"}, {Version: "v1", Resource: "secrets"}, {Group: name + ".example", Version: "v0", Resource: "widgets"},
	} {
		list, err := client.Resource(resource).Namespace(name).List(t.Context(), metav1.ListOptions{})
		if err != nil {
			lines = append(lines, "no "+resource.Resource)
			continue
		}
		for _, o := range list.Items {
			line := fmt.Sprint(o.GetKind(), " ", o.GetName(), " ", o.GetLabels()["status"])
			if o.GetKind() != "Secret" {
				line += fmt.Sprint(o.Object["data"], o.GetLabels(), o.GetAnnotations())
				for _, entry := range o.GetManagedFields() {
					line += fmt.Sprint(" ", entry.Manager, " ", entry.Operation)
				}
			}
			lines = append(lines, strings.ReplaceAll(line, name, "NAME"))
		}
	}
	return lines
}

// TestLifecyclesAgainstHelm takes two releases through an install, an upgrade, a rollback and an uninstall: one with
// the installer, and one with the Helm program. After each step, both must have ended alike and left the same objects.
func TestLifecyclesAgainstHelm(t *testing.T) {
	if helmPrograms[spec.Helm3] == "" || helmPrograms[spec.Helm4] == "" {
		t.Skip("SEATRIAL_TEST_HELM and SEATRIAL_TEST_HELM4 do not name the programs")
	}
	s := start(t)
	const release = "at: '{{ .Release.Revision }} {{ .Release.IsUpgrade }}'"
	var hooks string
	for _, event := range strings.Fields("pre-install post-upgrade pre-rollback post-rollback pre-delete post-delete test") {
		hooks += mapOf(event, "helm.sh/hook: "+event, release) +
			mapOf(event+"-gone", "helm.sh/hook: "+event+", helm.sh/hook-delete-policy: hook-succeeded", "")
	}
	const frozen = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, immutable: true, data: {a: %s}}"
	const lookup = `seen: '{{ empty (lookup "v1" "ConfigMap" .Release.Namespace "a") }}'`
	for title, c := range map[string]struct {
		older, newer files
		// refused is the first step that fails.
		refused string
	}{
		"objects come, change and go": {
			older: template(mapOf("a", "", "x: one, z: one") + mapOf("old", "", "") + mapOf("kept", "helm.sh/resource-policy: keep", "")),
			newer: template(mapOf("a", "", "x: two, "+lookup) + mapOf("new", "", release) + mapOf("kept", "helm.sh/resource-policy: keep", "")),
		},
		"hooks":                          {older: template(mapOf("a", "", "") + hooks), newer: template(mapOf("a", "", "x: two") + hooks)},
		"an immutable field":             {template(fmt.Sprintf(frozen, "one")), template(fmt.Sprintf(frozen, "two")), "upgrade"},
		"a kind from crds/":              {older: widgets("v1", "{size: a}"), newer: widgets("v1", "{size: b}")},
		"crds/ comes with the upgrade":   {template(configMap), widgets("v1", "{}"), "upgrade"},
		"a hook adds an API on install":  {older: hookedWidgets("post-install"), newer: template(configMap)},
		"a hook adds an API on upgrade":  {older: template(configMap), newer: hookedWidgets("pre-upgrade")},
		"a hook adds an API on rollback": {older: hookedWidgets("pre-rollback"), newer: template(configMap)},
		"a hook adds an API on delete":   {older: hookedWidgets("pre-delete"), newer: template(configMap)},
	} {
		for _, pair := range [][2]string{{spec.Helm3, spec.Helm3}, {spec.Helm4, spec.Helm4}, {spec.Helm3, spec.Helm4}} {
			t.Run(title+"/"+pair[0]+"-to-"+pair[1], func(t *testing.T) {
				ours, theirs, ctx := s.newName(), s.newName(), t.Context()
				older, _ := s.open(t, ours, spec.Release{Installer: pair[0]}, c.older)
				newer, target := s.open(t, ours, spec.Release{Installer: pair[1]}, c.newer)
				target.Timeout = time.Minute
				upgrade := func(chart files) []string {
					return []string{"upgrade", theirs, chartIn(t, theirs, chart), "--install", "--create-namespace", "--reset-values"}
				}
				refused := ""
				for i, step := range []struct {
					name string
					run  func() install.Outcome
					args []string
				}{
					{"install", func() install.Outcome { return older.Install(ctx, target, older.Render(ctx, target)) }, upgrade(c.older)},
					{"upgrade", func() install.Outcome { return newer.Upgrade(ctx, target, newer.Render(ctx, target)) }, upgrade(c.newer)},
					{"rollback", func() install.Outcome { return older.Rollback(ctx, target, newer.Installer.(install.Rollbacker)) }, []string{"rollback", theirs}},
					{"uninstall", func() install.Outcome {
						return newer.Uninstall(ctx, target, install.Render{Installer: newer.Installer})
					}, []string{"uninstall", theirs}},
				} {
					outcome := step.run()
					output, err := s.helm(t, pair[min(i, 1)], theirs, step.args...)
					if (err != nil) != (len(outcome.Errors) > 0) {
						t.Fatalf("the %s ends with %q, and that of the program with %s", step.name, outcome.Errors, output)
					}
					if diff := cmp.Diff(s.state(t, theirs), s.state(t, ours)); diff != "" {
						t.Fatalf("after the %s (-program +installer):\n%s", step.name, diff)
					}
					if err != nil && refused == "" {
						refused = step.name
						t.Logf("the program refuses the %s: %s", step.name, output)
					}
				}
				if refused != c.refused {
					t.Errorf("the first step that both refuse is %q", refused)
				}
			})
		}
	}
}

func TestAHookOfAKindThatAJobRegisters(t *testing.T) {
	s := start(t)
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {helm.sh/hook: pre-install}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`
	later := func(apiVersion string) string {
		return "\n---\n{apiVersion: " + apiVersion + ", kind: Widget, metadata: {name: a, annotations: {helm.sh/hook: post-install}}}"
	}
	for _, installer := range []string{spec.Helm3, spec.Helm4} {
		for text, want := range map[string]string{
			job + later("a.example/v1"): "", job + later("apps/v1"): "no-match Widget", configMap + later("a.example/v1"): "no-match Widget",
		} {
			p, target := s.open(t, s.newName(), spec.Release{Installer: installer, Wait: true, Timeout: time.Minute}, template(text))
			target.NoPods = true
			got := p.Install(t.Context(), target, p.Render(t.Context(), target))
			if summary(got) != want || (len(got.Omissions) == 1) != (want == "") {
				t.Errorf("%s without pods, on %s: %+v", installer, text, got)
			}
		}
	}
}
