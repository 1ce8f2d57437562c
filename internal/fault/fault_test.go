package fault

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/cluster/clustertest"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

var whole = spec.Capabilities{spec.RunsPods, spec.NodeAccess, spec.Disposable}

func workload(kind, name, more string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s, namespace: home},
  spec: {%s template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: c, image: app}]}}}}`, kind, name, more)
}

const webhook = `
---
{apiVersion: v1, kind: Service, metadata: {name: hook, namespace: home}, spec: {clusterIP: 10.96.0.9, selector: {app: hook}, ports: [{port: 443}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: hook},
  webhooks: [{name: hook.example.com, clientConfig: {service: {name: hook, namespace: home}}}]}
---
`

var addon = workload("Deployment", "hook", "replicas: 2,") + webhook + workload("Deployment", "controller", "replicas: 1,")

type fixture struct {
	*clustertest.Simulator
	*Injector
}

// installed runs a test on a simulated cluster into which the objects have gone as the add-on.
func installed(t *testing.T, capabilities spec.Capabilities, objects string, test func(*testing.T, fixture)) {
	t.Helper()
	installedAfter(t, capabilities, "", objects, test)
}

// installedAfter is installed for a cluster that had the earlier objects already.
func installedAfter(t *testing.T, capabilities spec.Capabilities, earlier, objects string, test func(*testing.T, fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := clustertest.Simulate(t, capabilities)
		s.Apply(earlier + "{apiVersion: v1, kind: Node, metadata: {name: node}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: old, namespace: home}}")
		pkg := &install.Package{Release: spec.Release{Name: "mine", Namespace: "home", Timeout: time.Minute}}
		tr, err := trial.Start(t.Context(), s.Cluster, trial.Subject{Current: pkg}, new(redact.Redactor))
		if err != nil {
			t.Fatal(err)
		}
		if err := tr.BeginInstall(t.Context(), "", "", nil); err != nil {
			t.Fatal(err)
		}
		s.Apply(objects)
		synctest.Wait()
		time.Sleep(time.Second) // on the simulated clock, so that the pods are older than the fault
		test(t, fixture{s, NewInjector(tr)})
	})
}

// pods lists the names of the pods that start with a prefix.
func (f fixture) pods(prefix string) (names []string) {
	for _, pod := range f.List("Pod") {
		if strings.HasPrefix(pod.GetName(), prefix) {
			names = append(names, pod.GetName())
		}
	}
	slices.Sort(names)
	return names
}

func (f fixture) inject(t *testing.T, kind spec.Fault) evidence.Fault {
	t.Helper()
	if err := f.Inject(t.Context(), kind); err != nil {
		t.Fatal(err)
	}
	recorded := f.trial.Evidence(t.Context()).Faults
	if len(recorded) != 1 || recorded[0].Kind != kind || recorded[0].Effect == "" {
		t.Fatalf("recorded %+v", recorded)
	}
	return recorded[0]
}

func (f fixture) heal(t *testing.T, kind spec.Fault) {
	t.Helper()
	if err := f.Heal(t.Context(), kind); err != nil || f.trial.Evidence(t.Context()).Faults[0].End.IsZero() {
		t.Fatalf("the fault has not ended: %v", err)
	}
}

func TestEachFaultOfTheLanguageIsRegisteredAndSparesAUsersCluster(t *testing.T) {
	if got, want := slices.Sorted(maps.Keys(methods)), slices.Sorted(slices.Values(spec.Faults())); !slices.Equal(got, want) {
		t.Errorf("registered %v, want %v", got, want)
	}
	for kind := range methods {
		if !slices.Contains(spec.Step{Inject: kind}.Traits().Needs, spec.Disposable) {
			t.Errorf("%s could be injected into a user's cluster", kind)
		}
	}
}

func TestAdmissionDownScalesOnlyTheWebhooksServer(t *testing.T) {
	for replicas, objects := range map[int]string{2: addon, 1: workload("DaemonSet", "hook", "") + webhook + workload("Deployment", "controller", "")} {
		installed(t, whole, objects, func(t *testing.T, f fixture) {
			if recorded := f.inject(t, spec.AdmissionDown); len(f.pods("hook")) != 0 || len(f.pods("controller")) != 1 || !recorded.End.IsZero() {
				t.Errorf("left %v under %+v", f.pods(""), recorded)
			}
			if f.heal(t, spec.AdmissionDown); len(f.pods("hook")) != replicas {
				t.Errorf("healed to %v", f.pods(""))
			}
		})
	}
}

func TestAdmissionDownWithoutPodsTurnsTheCallsOn(t *testing.T) {
	installed(t, spec.Capabilities{spec.Disposable}, addon, func(t *testing.T, f fixture) {
		if f.inject(t, spec.AdmissionDown); !f.Fake.CallsWebhooks() {
			t.Error("the API server does not call webhooks")
		}
	})
}

func TestAdmissionUnreachableBlocksTheServiceAndRestartsTheRest(t *testing.T) {
	installed(t, whole, addon, func(t *testing.T, f fixture) {
		hooks, controller := f.pods("hook"), f.pods("controller")
		f.inject(t, spec.AdmissionUnreachable)
		if !slices.Equal(f.Fake.Blocked, []string{"10.96.0.9:443"}) || !slices.Equal(f.pods("hook"), hooks) || slices.Equal(f.pods("controller"), controller) {
			t.Errorf("blocked %v, with the pods %v", f.Fake.Blocked, f.pods(""))
		}
		if !f.HealAll(t.Context()) || len(f.Fake.Blocked) > 0 {
			t.Errorf("still blocks %v", f.Fake.Blocked)
		}
	})
}

// leaky is a node whose firewall rule does nothing.
type leaky struct{ *clustertest.Fake }

func (leaky) Block(context.Context, string, int32) (func(context.Context) error, error) {
	return func(context.Context) error { return nil }, nil
}

func TestAFaultThatTakesNoEffectIsAnError(t *testing.T) {
	installed(t, whole, addon, func(t *testing.T, f fixture) {
		f.Nodes, f.Fake.Listeners = leaky{f.Fake}, map[string]func(net.Conn){"10.96.0.9:443": func(net.Conn) {}}
		if err := f.Inject(t.Context(), spec.AdmissionUnreachable); err == nil || !strings.Contains(err.Error(), "it still answers") {
			t.Errorf("got %v", err)
		}
	})
}

func TestRestartsEndWithTheirStep(t *testing.T) {
	installed(t, whole, addon, func(t *testing.T, f fixture) {
		before := f.pods("")
		recorded := f.inject(t, spec.PodsKilled)
		survived := slices.ContainsFunc(f.pods(""), func(name string) bool { return slices.Contains(before, name) })
		if survived || len(f.pods("")) != 3 || recorded.End.IsZero() {
			t.Errorf("%v became %v under %+v", before, f.pods(""), recorded)
		}
	})
	installed(t, whole, addon, func(t *testing.T, f fixture) {
		if recorded := f.inject(t, spec.APIServerRestarted); f.Fake.Restarts != 1 || recorded.End.IsZero() {
			t.Errorf("%d restarts under %+v", f.Fake.Restarts, recorded)
		}
	})
}

func TestEmptyingANamespaceLeavesWhatIsClusterWideOrWasThere(t *testing.T) {
	installed(t, whole, addon, func(t *testing.T, f fixture) {
		f.inject(t, spec.NamespaceEmptied)
		for kind, want := range map[string]int{"Deployment": 0, "Pod": 0, "Service": 0, "ValidatingWebhookConfiguration": 1, "ConfigMap": 1} {
			if got := len(f.List(kind)); got != want {
				t.Errorf("%d of %s are left, want %d", got, kind, want)
			}
		}
	})
}

func TestADrainCordonsTheLeadersNode(t *testing.T) {
	installed(t, whole, addon, func(t *testing.T, f fixture) {
		for _, name := range []string{"node", "other"} {
			if _, err := f.Client.CoreV1().Nodes().Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{}); err != nil {
				t.Fatal(err)
			}
		}
		leader := f.pods("hook")[0]
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: "lock"}, Spec: coordinationv1.LeaseSpec{HolderIdentity: new(leader + "_1")}}
		if _, err := f.Client.CoordinationV1().Leases("home").Create(t.Context(), lease, metav1.CreateOptions{}); err != nil {
			t.Fatal(err)
		}
		cordoned := func() bool {
			on, _, _ := unstructured.NestedBool(f.List("Node")[0].Object, "spec", "unschedulable")
			return on
		}
		if recorded := f.inject(t, spec.NodeDrained); !cordoned() || !f.Dirty() || !strings.Contains(recorded.Effect, leader) {
			t.Errorf("cordoned is %t under %+v", cordoned(), recorded)
		}
		if f.heal(t, spec.NodeDrained); cordoned() {
			t.Error("the node stays cordoned")
		}
	})
}

func TestAFaultWithNothingToActOnSaysWhatIsMissing(t *testing.T) {
	for _, c := range []struct {
		kind         spec.Fault
		objects, why string
	}{
		{spec.AdmissionDown, workload("Deployment", "plain", ""), "no admission webhook"},
		{spec.AdmissionUnreachable, workload("Deployment", "plain", ""), "no admission webhook"},
		{spec.NamespaceEmptied, workload("Deployment", "plain", ""), "no webhook and no APIService"},
		{spec.NamespaceDeleted, workload("Deployment", "plain", ""), "no webhook and no APIService"},
		{spec.NodeRebooted, workload("Deployment", "plain", "replicas: 0,"), "runs no pods"},
		{spec.PodsKilled, workload("Deployment", "plain", "replicas: 0,"), "runs no pods"},
		{spec.NodeDrained, workload("Deployment", "plain", ""), "two replicas"},
		{spec.NodeDrained, addon, "one node"},
	} {
		installed(t, whole, c.objects, func(t *testing.T, f fixture) {
			idle, ok := errors.AsType[*NotApplicableError](f.Inject(t.Context(), c.kind))
			if !ok || !strings.Contains(idle.Error(), c.why) {
				t.Errorf("%s: got %v, want %q", c.kind, idle, c.why)
			}
		})
	}
}

func TestOnlyANamespaceThatCameWithTheAddonIsDeleted(t *testing.T) {
	const home = "{apiVersion: v1, kind: Namespace, metadata: {name: home}}\n---\n"
	installed(t, whole, home+addon, func(t *testing.T, f fixture) {
		if f.inject(t, spec.NamespaceDeleted); len(f.List("Namespace")) != 0 {
			t.Error("the namespace is still there")
		}
	})
	installedAfter(t, whole, home, addon, func(t *testing.T, f fixture) {
		err := f.Inject(t.Context(), spec.NamespaceDeleted)
		if e := f.trial.Evidence(t.Context()); err != nil || len(f.List("Namespace")) != 1 || len(e.Faults) != 0 || len(e.Omissions) != 1 {
			t.Errorf("got %v, with the faults %v and the omissions %v", err, e.Faults, e.Omissions)
		}
	})
}

func TestARebootThatTheContainersOutliveIsAnError(t *testing.T) {
	installed(t, whole, addon, func(t *testing.T, f fixture) {
		if err := f.Inject(t.Context(), spec.NodeRebooted); f.Fake.Restarts != 1 || err == nil || !strings.Contains(err.Error(), "did not take effect") {
			t.Errorf("got %v after %d reboots", err, f.Fake.Restarts)
		}
	})
}
