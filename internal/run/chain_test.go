package run

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/clustertest"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/kubectl"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

const (
	web = `# A workload with no webhook.
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1,
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: "example.com/app:1"}]}}}}`
	failingJob = `
---
{apiVersion: batch/v1, kind: Job, metadata: {name: work},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: work, args: [fail]}]}}}}`
	killed = "steps: [install, {expect: installed}, {inject: pods-killed}, {expect: installed}]"
)

// A world is a provider of clusters in memory, and the installer for them. It serves one worker.
type world struct {
	kubectl.Installer
	t   *testing.T
	now *clustertest.Simulator
	// firstPod is the name of the pod that the last install made.
	firstPod string
	installs int
	// uninstallFails, if set, is asked with whether that pod has been replaced.
	uninstallFails func(restarted bool) bool
}

func (*world) Capacity(context.Context, versions.Release) (cells, boots int) { return 1, 1 }
func (*world) Supports(versions.Release) error                               { return nil }
func (*world) Pull(context.Context, versions.Release) error                  { return nil }
func (*world) Reset(context.Context) error                                   { return errors.New("a new one is cheaper") }
func (*world) Delete() error                                                 { return nil }
func (*world) Keep() error                                                   { return nil }

func (w *world) Boot(_ context.Context, c *cluster.Cluster, _ cluster.Request) error {
	s := clustertest.Simulate(w.t, c.Capabilities)
	s.Fake.Listeners = map[string]func(net.Conn){}
	c.Client, c.Dynamic, c.Metadata, c.Config, c.Served, c.Minor = s.Client, s.Dynamic, s.Metadata, s.Config, s.Served, s.Minor
	c.APIServer, c.Nodes, c.Lifecycle, c.Version, c.Kubeconfig = s.Fake, s.Fake, w, "v1.34.0", "kept"
	w.now = s
	return nil
}

func (w *world) pod() (name string) {
	for _, pod := range w.now.List("Pod") {
		if strings.HasPrefix(pod.GetName(), "web-") {
			name = pod.GetName()
		}
	}
	return name
}

func (w *world) Install(s *install.Session, _ *install.Package, render install.Render) error {
	var errs []error
	for _, d := range render.Documents {
		object := d.Object.DeepCopy()
		object.SetNamespace(s.Namespace)
		errs = append(errs, w.now.Put(object))
	}
	w.installs, w.firstPod = w.installs+1, w.pod()
	return errors.Join(errs...)
}

func (w *world) Uninstall(s *install.Session, _ *install.Package, _ install.Render) error {
	if w.uninstallFails != nil && w.uninstallFails(w.pod() != w.firstPod) {
		return errors.New("it will not go")
	}
	deployments, _ := w.now.Served.Kind("apps/v1", "Deployment")
	return w.now.Dynamic.Resource(deployments.GVR()).Namespace(s.Namespace).Delete(s.Context(), "web", metav1.DeleteOptions{})
}

// once fails the test unless each cell is reported exactly once.
type once struct {
	t    *testing.T
	done map[int]bool
}

func (once) Step(int, spec.Cell, string) {}

func (o once) Done(index int, _ report.Cell) {
	if o.done[index] {
		o.t.Errorf("cell %d was reported twice", index)
	}
	o.done[index] = true
}

// run takes an add-on with these manifests and further keys through the scenarios.
func (w *world) run(t *testing.T, o Options, manifests, keys string, scenarios ...string) (results []report.Cell, out string) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	matrix := "addons: {mine: {manifests: ./all.yaml, namespace: mine, " + keys + "}}"
	for name, text := range map[string]string{"all.yaml": manifests, "killed.yaml": killed, "matrix.yaml": matrix} {
		must(t, os.WriteFile(name, []byte(text), 0o644))
	}
	o.Selection.Kubernetes, o.Selection.Scenarios, o.Out, o.Parallel = "1.34", scenarios, t.TempDir(), 1
	cells, err := spec.Plan(o.Selection)
	must(t, err)
	synctest.Test(t, func(t *testing.T) {
		w.t, o.Observer = t, once{t, map[int]bool{}}
		l := &lab{options: o, openPackage: func(ctx context.Context, f *source.Fetcher, r spec.Release) (*install.Package, error) {
			return install.Fetch(ctx, f, r, w)
		}}
		l.sources, err = source.Open(source.Options{CacheDir: t.TempDir(), Offline: true})
		must(t, err)
		l.images, err = images.Open(images.Options{CacheDir: t.TempDir(), Offline: true})
		must(t, err)
		provider := cluster.Provider{
			Capabilities: evidence.Capabilities{evidence.RunsPods, evidence.NodeAccess, evidence.AuditLog, evidence.Disposable},
			Open:         func(context.Context, cluster.Options) (cluster.Driver, error) { return w, nil },
		}
		l.pool, err = provider.NewPool(t.Context(), cluster.Options{Images: l.images})
		must(t, err)
		results = make([]report.Cell, len(cells))
		(&batch{lab: l, cells: cells, results: results}).run(t.Context())
		must(t, l.close())
	})
	return results, o.Out
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// judgements are the parts of results that a chain must not change.
func judgements(results []report.Cell) (lines []string) {
	for _, c := range results {
		line := fmt.Sprint(c.Scenario, " ", c.Verdict, " ", c.Reason, c.NotExercised, c.Unfinished, c.Unmatched)
		for _, f := range c.Findings {
			line += fmt.Sprint(" ", f.Severity, " ", f.Cause, " ", f.Object, " ", f.Context)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestChainedCellsAreJudgedAsFreshOnes(t *testing.T) {
	scenarios := []string{"install", "admission-down", "./killed.yaml", "uninstall", "stale-config", "restart"}
	oneChain := []string{"install", "./killed.yaml", "uninstall"}
	always := func(bool) bool { return true }
	for name, c := range map[string]struct {
		manifests, keys string
		uninstallFails  func(bool) bool
		scenarios       []string
		verdicts        string
		installs        int
	}{
		"healthy":          {manifests: web, verdicts: "pass not-applicable pass pass not-applicable pass", installs: 3},
		"a failed install": {manifests: web + failingJob, verdicts: "fail fail fail fail fail fail", installs: 1},
		"known in one scenario": {
			manifests: web + failingJob, keys: "known: [{scenario: install, cause: not-ready, why: so}]",
			verdicts: "known fail fail fail fail fail", installs: 1,
		},
		"allowed in one scenario": {
			manifests: web + failingJob, keys: "allow: [{scenario: killed, cause: not-ready, why: so}]",
			verdicts: "fail fail pass fail fail fail", installs: 2,
		},
		"a failure after others": {
			manifests: web, uninstallFails: always, scenarios: oneChain, verdicts: "pass pass fail", installs: 2,
		},
		"a known failure after others": {
			manifests: web, uninstallFails: always, keys: "known: [{scenario: uninstall, cause: uninstall-stuck, why: so}]",
			scenarios: oneChain, verdicts: "pass pass known", installs: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if c.scenarios == nil {
				c.scenarios = scenarios
			}
			w := &world{uninstallFails: c.uninstallFails}
			fresh, _ := w.run(t, Options{Fresh: true}, c.manifests, c.keys, c.scenarios...)
			w.installs = 0
			chained, out := w.run(t, Options{}, c.manifests, c.keys, c.scenarios...)
			if difference := cmp.Diff(judgements(fresh), judgements(chained)); difference != "" {
				t.Errorf("(-fresh +chained):\n%s", difference)
			}
			var verdicts []string
			for i, cell := range chained {
				verdicts = append(verdicts, string(cell.Verdict))
				_, err := os.Stat(filepath.Join(out, cell.Evidence, "evidence.json"))
				if err != nil || cell.Again != fresh[i].Again || cell.Chained != nil || fresh[i].Before() != "" {
					t.Errorf("%s: %v\n%s", cell.Scenario, err, cell.Text())
				}
			}
			if got := strings.Join(verdicts, " "); got != c.verdicts || w.installs != c.installs {
				t.Errorf("got %s with %d installs, want %s with %d", got, w.installs, c.verdicts, c.installs)
			}
		})
	}
}

func TestAFailureThatOnlyAChainShowsIsReportedBesideTheVerdict(t *testing.T) {
	w := &world{uninstallFails: func(restarted bool) bool { return restarted }}
	results, out := w.run(t, Options{KeepFailed: true}, web, "", "install", "./killed.yaml", "uninstall")
	if got := results[1].Before(); got != "the install that the cell install made" {
		t.Errorf("the second cell ran after %q", got)
	}
	last := results[2]
	if last.Verdict != report.Pass || last.Kubeconfig != "" || !strings.Contains(last.Text(), "fail after killed: uninstall-stuck") {
		t.Errorf("got\n%s%s", results[1].Text(), last.Text())
	}
	for _, folder := range []string{"", report.AttemptFolder} {
		_, err := os.Stat(filepath.Join(out, last.Evidence, folder, "evidence.json"))
		must(t, err)
	}
}

func TestTheCellsOfAFailedInstallShareItsKeptCluster(t *testing.T) {
	results, _ := new(world).run(t, Options{KeepFailed: true}, web+failingJob, "", "install", "uninstall")
	if results[0].Kubeconfig != "kept" || results[1].Kubeconfig != "kept" {
		t.Errorf("got %q and %q", results[0].Kubeconfig, results[1].Kubeconfig)
	}
}

func TestChainsArePlannedFromTheSteps(t *testing.T) {
	const opening = "install, {expect: installed}, "
	own := func(steps string) string {
		path := filepath.Join(t.TempDir(), "own.yaml")
		must(t, os.WriteFile(path, []byte("steps: ["+steps+"]"), 0o644))
		return path
	}
	basic := []string{"install", "admission-down", "uninstall"}
	apart := "install | admission-down | uninstall"
	for name, c := range map[string]struct {
		options   Options
		scenarios []string
		want      string
	}{
		"healing comes first": {scenarios: []string{"uninstall", "admission-down", "install"}, want: "install admission-down uninstall"},
		"one end for each":    {scenarios: append(basic, "restart"), want: "install admission-down restart | uninstall"},
		"other openings":      {scenarios: []string{"install", "renamed", "ipv6", "gitops"}, want: "install | renamed | ipv6 | gitops"},
		"a fault of one's own": {
			scenarios: []string{"uninstall", own(opening + "{inject: pods-killed}, {expect: installed}")}, want: "own uninstall",
		},
		"no proof of healing": {
			scenarios: []string{"uninstall", own(opening + "{inject: pods-killed}, {expect: ready}")}, want: "uninstall | own",
		},
		"a fault left in force": {
			scenarios: []string{"uninstall", own(opening + "{inject: admission-down}, {expect: installed}")}, want: "uninstall | own",
		},
		"a deadline from the install": {
			scenarios: []string{"install", "admission-down", own(opening + "{expect: {checks: [installed], within: 5s}}")},
			want:      "install admission-down | own",
		},
		"steps that it does not know": {
			scenarios: []string{"install", own(opening + "{install: {breakOff: true}}, {expect: installed}"), "failed-install"},
			want:      "install | own | failed-install",
		},
		"no pods":    {options: Options{Provider: "api"}, scenarios: basic, want: "install admission-down | uninstall"},
		"--fresh":    {options: Options{Fresh: true}, scenarios: basic, want: apart},
		"--repeat":   {options: Options{Repeat: 2}, scenarios: basic, want: apart},
		"a release":  {options: Options{Selection: spec.Selection{Profile: "release"}}, scenarios: basic, want: apart},
		"a user's":   {options: Options{Provider: "existing"}, scenarios: basic, want: apart},
		"a Go check": {options: Options{Check: func(context.Context, spec.Cell, Access) error { return nil }}, scenarios: basic, want: apart},
	} {
		cells, err := spec.Plan(spec.Selection{Sources: []string{"../../fixtures/sample/chart"}, Kubernetes: "1.34", Scenarios: c.scenarios})
		must(t, err)
		var got []string
		for _, planned := range c.options.plan(cells, indexesOf(make([]chain, len(cells)))) {
			var names []string
			for _, l := range planned {
				names = append(names, l.cell.Scenario.Name)
			}
			got = append(got, strings.Join(names, " "))
		}
		if got := strings.Join(got, " | "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAPackageThatCannotRenderNeedsNoCluster(t *testing.T) {
	const (
		object  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
		helper  = `{{ define "new" }}{{ .Capabilities.APIVersions.Has "a/v1" }}{{ end }}`
		useless = "{{ .Values.no.such }}"
	)
	for template, early := range map[string]bool{
		"{{ if }}": true, useless: true, `{{ required "give a" .Values.a }}`: true, "a: b\n c: [": true,
		helper + `# {{ include "new" . }}` + "\n" + useless: true,

		object: false,
		`{{ (lookup "v1" "Namespace" "" "default").metadata.uid }}`:                            false,
		`{{ if not (.Capabilities.APIVersions.Has "a/v1") }}` + "\n" + useless + "\n{{ end }}": false,
		helper + `{{ if include "new" . }}` + "\n" + `{{ fail "no" }}` + "\n{{ end }}":         false,
		`{{ $a := lookup "v1" "Namespace" "" "default" }}` + "\n{{ $a.metadata.uid }}":         false,
		`a: [{{ if .Capabilities.APIVersions.Has "a/v1" }}]{{ end }}`:                          false,
		`{{ tpl "{{ (look" . }}{{/* lookup */}}`:                                               false,
	} {
		checkout(t, template)
		r, out := ran(t, spec.Selection{Addons: []string{"b"}, Scenarios: []string{"basic", "gitops"}}, brokenPrograms(t), "")
		for _, c := range r.Cells {
			asked := slices.ContainsFunc(c.Timeline, func(s report.Span) bool { return s.Kind == "cluster" })
			_, err := os.Stat(filepath.Join(out, c.Evidence, "evidence.json"))
			named := c.Verdict == report.Fail && c.Findings[0].Cause == "invalid-document" && c.Findings[0].File == "templates/a.yaml"
			if asked == early || early && (!named || err != nil) {
				t.Errorf("%s\ngives %v\n%s", template, err, c.Text())
			}
		}
	}
}

func TestAnotherTemplateMayMendWhatLooksBroken(t *testing.T) {
	const asks = `{{ if .Capabilities.APIVersions.Has "a/v1" }}`
	for other, early := range map[string]bool{
		asks + `{{ $_ := set .Values "no" dict }}{{ end }}`:                      false,
		asks + `{{ $own := .Values }}{{ $_ := merge $own .Chart }}{{ end }}`:     false,
		asks + `{{ $own := dict }}{{ $_ := set $own "no" (tpl "" .) }}{{ end }}`: true,
	} {
		checkout(t, "{{ .Values.no.such }}")
		must(t, os.WriteFile("chart/templates/z.yaml", []byte(other), 0o644))
		r, _ := ran(t, spec.Selection{Addons: []string{"b"}, Scenarios: installOnly}, brokenPrograms(t), "")
		if (r.Cells[0].Verdict == report.Fail) != early {
			t.Errorf("beside %s:\n%s", other, r.Cells[0].Text())
		}
	}
}
