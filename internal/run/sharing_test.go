package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/clustertest"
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
	bootTime time.Duration
	// uninstallFails, if set, is asked with whether that pod has been replaced.
	uninstallFails func(restarted bool) bool
}

func (*world) Capacity(context.Context, versions.Kubernetes) (cells, boots int) { return 1, 1 }
func (*world) Supports(versions.Kubernetes) error                               { return nil }
func (*world) Pull(context.Context, versions.Kubernetes) error                  { return nil }
func (*world) Reset(context.Context) error                                      { return errors.New("a new one is cheaper") }
func (*world) Delete() error                                                    { return nil }
func (*world) Keep() error                                                      { return nil }

func (w *world) Boot(_ context.Context, c *cluster.Cluster, _ cluster.Request) error {
	time.Sleep(w.bootTime)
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
		l := &environment{options: o, openPackage: func(ctx context.Context, f *source.Fetcher, r spec.Release) (*install.Package, error) {
			return install.Fetch(ctx, f, r, w)
		}}
		l.sources, err = source.Open(source.Options{CacheDir: t.TempDir(), Offline: true})
		must(t, err)
		l.images, err = images.Open(images.Options{CacheDir: t.TempDir(), Offline: true})
		must(t, err)
		provider := cluster.Provider{
			Capabilities: spec.Capabilities{spec.RunsPods, spec.NodeAccess, spec.AuditLog, spec.Disposable},
			Open:         func(context.Context, cluster.Options) (cluster.Driver, error) { return w, nil },
		}
		l.pool, err = provider.NewPool(t.Context(), cluster.Options{Images: l.images})
		must(t, err)
		results = make([]report.Cell, len(cells))
		(&batch{environment: l, cells: cells, results: results}).run(t.Context())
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

// judgements are the parts of results that sharing must not change.
func judgements(results []report.Cell) (lines []string) {
	for _, c := range results {
		line := fmt.Sprint(c.Scenario, " ", c.Verdict, " ", c.Reason, c.NotExercised, c.Unfinished, c.Unmatched, c.Again)
		for _, f := range c.Findings {
			line += fmt.Sprint(" ", f.Severity, " ", f.Cause, " ", f.Object, " ", f.Context)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestSharingChangesNoVerdict(t *testing.T) {
	all := []string{"install", "admission-down", "./killed.yaml", "uninstall", "stale-config", "restart"}
	three := []string{"install", "./killed.yaml", "uninstall"}
	passes := func(context.Context, spec.Cell, Access) error { return nil }
	for name, c := range map[string]struct {
		options         Options
		manifests, keys string
		uninstallFails  func(restarted bool) bool
		scenarios       []string
		verdicts        string
		installs        int
	}{
		"healthy": {
			manifests: web, scenarios: []string{"install", "admission-down", "uninstall"}, verdicts: "pass not-applicable pass", installs: 2,
		},
		"a failed install": {manifests: web + failingJob, scenarios: all, verdicts: "fail fail fail fail fail fail", installs: 1},
		"known in one scenario": {
			manifests: web + failingJob, keys: "known: [{scenario: install, cause: not-ready, why: so}]",
			scenarios: all, verdicts: "known fail fail fail fail fail", installs: 1,
		},
		"allowed in one scenario": {
			manifests: web + failingJob, keys: "allow: [{scenario: killed, cause: not-ready, why: so}]",
			scenarios: all, verdicts: "fail fail pass fail fail fail", installs: 2,
		},
		"a failure that another cell's fault would hide": {
			manifests: web, uninstallFails: func(restarted bool) bool { return !restarted },
			scenarios: three, verdicts: "pass pass fail", installs: 2,
		},
		"a Go check gets a cluster of its own": {
			options: Options{Check: passes}, manifests: web, scenarios: []string{"install", "./killed.yaml"}, verdicts: "pass pass", installs: 2,
		},
		"but not after a failed install": {
			options: Options{Check: passes}, manifests: web + failingJob, scenarios: three, verdicts: "fail fail fail", installs: 1,
		},
		"the runs of --repeat": {
			options: Options{Repeat: 2}, manifests: web, scenarios: []string{"install", "./killed.yaml"}, verdicts: "pass pass", installs: 4,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := &world{uninstallFails: c.uninstallFails}
			shared, out := w.run(t, c.options, c.manifests, c.keys, c.scenarios...)
			installs := w.installs
			c.options.Fresh = true
			fresh, _ := w.run(t, c.options, c.manifests, c.keys, c.scenarios...)
			var verdicts []string
			for i, cell := range shared {
				verdicts = append(verdicts, string(cell.Verdict))
				fresh[i].Again = strings.Replace(fresh[i].Again, " --fresh", "", 1)
				if _, err := os.Stat(filepath.Join(out, cell.Evidence, "evidence.json")); err != nil || fresh[i].InstalledBy != "" {
					t.Errorf("%s: %v\n%s", cell.Scenario, err, cell.Text())
				}
			}
			if difference := cmp.Diff(judgements(fresh), judgements(shared)); difference != "" {
				t.Errorf("(-fresh +shared):\n%s", difference)
			}
			if got := strings.Join(verdicts, " "); got != c.verdicts || installs != c.installs {
				t.Errorf("got %s with %d installs, want %s with %d", got, installs, c.verdicts, c.installs)
			}
		})
	}
}

func TestTheCellsOfAFailedInstallShareItsKeptCluster(t *testing.T) {
	results, _ := new(world).run(t, Options{KeepFailed: true}, web+failingJob, "", "install", "uninstall")
	if results[0].Kubeconfig != "kept" || results[1].Kubeconfig != "kept" || results[0].InstalledBy != "uninstall" {
		t.Errorf("got\n%s%s", results[0].Text(), results[1].Text())
	}
}

func TestOnlyCellsThatOpenAlikeShare(t *testing.T) {
	results, _ := new(world).run(t, Options{}, web, "", "install", "restricted", "ipv6", "failed-install")
	for _, c := range results {
		if c.InstalledBy != "" {
			t.Errorf("%s was read from %s", c.Scenario, c.InstalledBy)
		}
	}
}

func TestASecondRunLeavesNoFolderOfTheFirst(t *testing.T) {
	t.Setenv("SEATRIAL_RECORD", "1")
	results, out := new(world).run(t, Options{Repeat: 2}, web, "", "install", "uninstall")
	must(t, report.Write(out, report.Report{Cells: results[:1]}))
	folders, err := fs.Glob(os.DirFS(out), "cells/*")
	if want := []string{"cells/mine_1.34_install", "cells/mine_1.34_install_run2"}; err != nil || !slices.Equal(folders, want) {
		t.Errorf("got %v, want %v: %v", folders, want, err)
	}
}
