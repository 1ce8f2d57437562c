package probe

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/cluster/clustertest"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

func TestEachCheckOfTheLanguageHasAProbe(t *testing.T) {
	for _, check := range spec.Checks() {
		if !slices.ContainsFunc(probes, func(p probe) bool { return !p.optional && slices.Contains(p.checks, check) }) {
			t.Errorf("no probe makes the check %s", check)
		}
	}
	for _, p := range probes {
		if p.what == "" || (len(p.checks) == 0) == (p.asked == nil) {
			t.Errorf("the probe %q needs a name, and either checks or a condition", p.what)
		}
	}
}

// simulated takes one expect step on a simulated cluster with webAddon as its add-on.
// It returns the evidence after a round in which the add-on was not fit for work, and after three in which it was.
func simulated(t *testing.T, capabilities spec.Capabilities, release spec.Release, step spec.Expect) (early, late *evidence.Evidence) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := clustertest.Simulate(t, capabilities)
		s.Fake.Listeners = map[string]func(net.Conn){clustertest.PodIP + ":8080": func(net.Conn) {}}
		s.Admit = func(u *unstructured.Unstructured) error {
			if u.GetLabels()["refuse"] != "" {
				return errors.New("refused by a policy")
			}
			return nil
		}
		release.Name, release.Namespace, release.Timeout = "mine", "home", time.Minute
		tr, err := trial.Start(t.Context(), s.Cluster, trial.Subject{Current: &install.Package{Release: release}}, new(redact.Redactor))
		if err != nil {
			t.Fatal(err)
		}
		op := evidence.Operation{Action: evidence.Install}
		putIn(tr, install.File{Text: "# YAML\n" + webAddon})
		for _, d := range tr.Installed().Render.Documents {
			op.Documents = append(op.Documents, d.Document)
		}
		tr.Update(func(e *evidence.Evidence) { e.Operations = []evidence.Operation{op} })
		s.Apply(webAddon)
		check, err := NewProber(tr).Begin(t.Context(), step)
		for round := range 4 {
			if err := cmp.Or(err, check.Probe(t.Context(), round > 0)); err != nil {
				t.Fatal(err)
			}
			time.Sleep(2 * time.Second) // on the simulated clock
			late = tr.Evidence(t.Context())
			early = cmp.Or(early, late)
		}
		check.Close(t.Context())
	})
	return early, late
}

var wholeCluster = spec.Capabilities{spec.RunsPods, spec.NodeAccess, spec.AuditLog, spec.Disposable}

const webAddon = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: home}, spec: {replicas: 1,
  template: {metadata: {labels: {app: web, refuse: "yes"}}, spec: {containers: [{name: c, image: app}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: home},
  spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}, {port: 81, targetPort: 9999}]}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: sync, namespace: home}, spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: c}]}}}}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: restore, namespace: home}, spec: {suspend: true, jobTemplate: {spec: {template: {}}}}}`

func configMap(labels map[string]any) spec.Object {
	return spec.Object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "a", "labels": labels}}
}

func TestWorkIsGivenOnceAndOnlyToAnAddonThatIsFitForIt(t *testing.T) {
	pod := spec.Object{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "work"}}
	release := spec.Release{Smoke: &spec.Smoke{Manifest: spec.Manifest{Objects: []spec.Object{configMap(nil), pod}}}}
	step := spec.Expect{Checks: []spec.Check{spec.CheckReady, spec.CheckSmoke, spec.CheckUnrelated}}
	early, late := simulated(t, wholeCluster, release, step)
	if c := early.Check; len(c.Pending) != 3 || len(c.Runs)+len(c.CronRuns)+len(c.Requests) > 0 {
		t.Errorf("before it was fit: %+v", c)
	}
	c := late.Check
	if len(c.Pending) > 0 || len(c.Runs) != 2 || c.Runs[1].Purpose != evidence.ForSmoke || c.Runs[1].Pods != 1 {
		t.Errorf("pending are %v, and asked for %+v", c.Pending, c.Runs)
	}
	if len(c.CronRuns) != 1 || c.CronRuns[0].CronJob.Name != "sync" || c.CronRuns[0].Error != "" {
		t.Errorf("started %+v", c.CronRuns)
	}
}

func TestEachPortIsDialledAtItsPod(t *testing.T) {
	_, e := simulated(t, wholeCluster, spec.Release{}, spec.Expect{Checks: []spec.Check{spec.CheckServices}})
	if dials := e.Check.Dials; len(dials) != 2 || dials[0].Error != "" || !strings.Contains(dials[1].Error, ":9999: connection refused") {
		t.Errorf("got %+v", dials)
	}
}

func TestAStepsOwnObjectsAndRequests(t *testing.T) {
	release := spec.Release{Expect: []spec.Expectation{{APIVersion: "v1", Kind: "Service", Name: "web"}}}
	_, e := simulated(t, wholeCluster, release, spec.Expect{
		Checks: []spec.Check{spec.CheckObjects}, Throughout: 10 * time.Second,
		Objects:  []spec.Expectation{{APIVersion: "v1", Kind: "Secret"}, {APIVersion: "v1", Kind: "Secert"}},
		Accepted: []spec.Object{configMap(nil)},
		Refused:  []spec.Refusal{{Object: configMap(map[string]any{"refuse": "yes"}), Message: "policy"}},
	})
	found, requests := e.Check.Lookups, e.Check.Requests
	if len(found) != 3 || !found[0].Holds || found[1].Found || found[1].Unserved || !found[2].Unserved {
		t.Errorf("looked up %+v", found)
	}
	if len(requests) != 2 || requests[0].Error != "" || requests[1].Error != "refused by a policy" {
		t.Errorf("requested %+v", requests)
	}
	if hold := e.Check.Hold.Sub(e.Check.Start); hold != 10*time.Second || e.Check.Deadline.Sub(e.Check.Hold) != time.Minute {
		t.Errorf("it has to hold for %s, with the deadline %s", hold, e.Check.Deadline)
	}
}

func TestWithoutPodsTheirTemplatesAreTriedAndTheRestIsOmitted(t *testing.T) {
	step := spec.Expect{Checks: []spec.Check{spec.CheckReady, spec.CheckServices}}
	_, e := simulated(t, spec.Capabilities{spec.Disposable}, spec.Release{}, step)
	if r := e.Check.Requests; len(r) != 1 || r[0].Object.Name != "web" || r[0].Purpose != evidence.ForOwnPod || r[0].Error == "" {
		t.Errorf("requested %+v", r)
	}
	ports := evidence.Omission{What: "Services' ports", Lacks: spec.RunsPods}
	if !slices.Equal(e.Check.Names, []spec.Check{spec.CheckServices}) || !slices.Contains(e.Omissions, ports) {
		t.Errorf("it checks %v, and omits %v", e.Check.Names, e.Omissions)
	}
}
