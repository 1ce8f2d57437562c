package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster/clustertest"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/spec"
)

// watching runs a test with a recorder on a simulated cluster. before is in the cluster first, and so is the cluster's own.
func watching(t *testing.T, before string, test func(*testing.T, *clustertest.Simulator, func() *evidence.Evidence)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := clustertest.Simulate(t, spec.Capabilities{spec.RunsPods, spec.Disposable})
		s.Apply(before)
		r, err := Start(t.Context(), s.Cluster, new(redact.Redactor), func(ref evidence.Ref) evidence.Role {
			return map[bool]evidence.Role{false: evidence.RoleAddon, true: evidence.RoleSmoke}[ref.Namespace == "smoke"]
		})
		if err != nil {
			t.Fatal(err)
		}
		defer r.Stop()
		test(t, s, func() *evidence.Evidence {
			synctest.Wait()
			if err := cmp.Or(r.Rewatch(), r.Err()); err != nil {
				t.Fatal(err)
			}
			r.CollectLogs(t.Context())
			var e evidence.Evidence
			r.Fill(&e)
			return r.Record(&e).Evidence
		})
	})
}

const healthyNode = `{apiVersion: v1, kind: Node, metadata: {name: node}, status: {conditions: [{type: Ready, status: "True"}]}}`

func manifest(kind, name, spec, pod string) string {
	apiVersion := map[bool]string{false: "apps/v1", true: "batch/v1"}[kind == "Job"]
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s template: {metadata: {labels: {app: web}}, spec: {%s}}}}`, apiVersion, kind, name, spec, pod)
}

func warning(name, uid, reason, message, version string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {name: %s, namespace: home, resourceVersion: %q}, involvedObject: {uid: %q}, type: Warning, reason: %s, message: %q}`,
		name, version, uid, reason, message)
}

func TestAnEarlierCellsEventsNeverCount(t *testing.T) {
	const dns = `{apiVersion: v1, kind: Pod, metadata: {name: dns, namespace: kube-system}, spec: {containers: [{name: c}]}}`
	stall := func(version string) string {
		return warning("stall", "1", "Unhealthy", "Readiness probe failed: context deadline exceeded", version)
	}
	watching(t, dns+"\n---\n"+stall("7"), func(t *testing.T, s *clustertest.Simulator, now func() *evidence.Evidence) {
		if stalls := now().Stalls; len(stalls) > 0 {
			t.Errorf("got %v", stalls)
		}
		if s.Apply(stall("8")); len(now().Stalls) != 1 {
			t.Error("an old event that happens again does not count")
		}
	})
}

func TestWorkloadsThatAskForNoPod(t *testing.T) {
	const container = "containers: [{name: c, image: app}]"
	const affinity = `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
  {matchExpressions: [{key: kubernetes.io/os, operator: In, values: [%s]}]}]}}}, `
	for text, want := range map[string][2]bool{
		manifest("Deployment", "a, namespace: home", "replicas: 1,", container):                                         {false, false},
		manifest("Deployment", "a, namespace: home", "replicas: 0,", container):                                         {true, false},
		manifest("Job", "a, namespace: home", "suspend: true,", container):                                              {true, false},
		manifest("DaemonSet", "a, namespace: home", "", "nodeSelector: {kubernetes.io/os: linus}, "+container):          {true, false},
		manifest("DaemonSet", "a, namespace: home", "", "nodeSelector: {kubernetes.io/os: windows}, "+container):        {true, true},
		manifest("Deployment", "a, namespace: home", "replicas: 1,", "os: {name: windows}, "+container):                 {false, true},
		manifest("Deployment", "a, namespace: home", "replicas: 1,", fmt.Sprintf(affinity, "windows")+container):        {false, true},
		manifest("Deployment", "a, namespace: home", "replicas: 1,", fmt.Sprintf(affinity, "windows, linux")+container): {false, false},
	} {
		watching(t, healthyNode, func(t *testing.T, s *clustertest.Simulator, now func() *evidence.Evidence) {
			s.Apply(text)
			if w := now().Workloads[0]; [2]bool{w.Idle, w.Windows} != want || !w.Ready {
				t.Errorf("%s\nis %+v, want idle and Windows to be %v", text, w, want)
			}
		})
	}
}

func TestWhatIsRecordedOfAnAddon(t *testing.T) {
	watching(t, healthyNode, func(t *testing.T, s *clustertest.Simulator, now func() *evidence.Evidence) {
		s.ImageID = func(string) string { return "sha256:abc" }
		s.Apply(manifest("Deployment", "web, namespace: home", "replicas: 1,", `containers: [{name: c, image: app, ports: [{name: http, containerPort: 8080}],
  resources: {limits: {memory: 64Mi}}, livenessProbe: {periodSeconds: 10, failureThreshold: 3}}]`) + `
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: home}, spec: {selector: {app: web},
  ports: [{port: 53, targetPort: http}, {port: 53, protocol: UDP, targetPort: 1053}, {port: 99, protocol: UDP}]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: home}, status: {phase: Pending}}
---
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.a.io}, spec: {group: a.io, version: v1, service: {name: web, namespace: home}}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: hook},
  webhooks: [{name: hook.a.io, failurePolicy: Fail, clientConfig: {service: {name: web, namespace: home, port: 53}}}]}
---
` + manifest("Job", "work, namespace: smoke", "", "restartPolicy: Never, containers: [{name: c, args: [fail]}]"))
		e := now()
		c, endpoints := e.Pods[0].Containers[0], e.Endpoints()
		for what, holds := range map[string]bool{
			"the container":   c.ImageID == "sha256:abc" && c.MemoryLimit == "64Mi" && c.TimeToKill == 30*time.Second && len(c.Log) > 0,
			"the endpoints":   len(endpoints) == 1 && endpoints[0].TargetPort == 8080,
			"the claim":       len(e.Claims) == 1 && !e.Claims[0].Bound,
			"the APIService":  len(e.APIServices) == 1 && e.APIServices[0].Port == 443 && e.Served.Has("a.io/v1", "anything"),
			"the webhook":     len(e.Webhooks) == 1 && e.Webhooks[0].Port == 53 && e.Webhooks[0].FailurePolicy == "Fail",
			"the smoke's Job": len(e.SmokeJobs) == 1 && e.SmokeJobs[0].Failed && e.Pods[1].Failed && len(e.Workloads) == 1,
			"the node":        len(e.Troubles) == 0,
		} {
			if !holds {
				t.Errorf("%s is wrong in %+v", what, e)
			}
		}
	})
}

func TestAKindThatWentWithItsCRDIsRemembered(t *testing.T) {
	watching(t, healthyNode, func(t *testing.T, s *clustertest.Simulator, now func() *evidence.Evidence) {
		s.Apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: queues.a.io},
  spec: {group: a.io, names: {kind: Queue, plural: queues}, versions: [{name: v1, served: true}]}, status: {conditions: [{type: Established, status: "True"}]}}`)
		crds, _ := now().Served.Preferred("apiextensions.k8s.io", "CustomResourceDefinition")
		if !now().Served.Has("a.io/v1", "queues") || s.Dynamic.Resource(crds.GVR()).Delete(t.Context(), "queues.a.io", metav1.DeleteOptions{}) != nil {
			t.Fatal("the CRD is not served")
		}
		if e := now(); e.Served.Has("a.io/v1", "queues") || !e.Withdrawn.Has("a.io/v1", "queues") {
			t.Errorf("withdrawn are %v", e.Withdrawn)
		}
	})
}

func TestTheJobsOfACronJobAreNoWorkloads(t *testing.T) {
	watching(t, healthyNode, func(t *testing.T, s *clustertest.Simulator, now func() *evidence.Evidence) {
		s.Apply(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: sync, namespace: home}, spec: {jobTemplate: {spec: {template: {}}}}}`)
		uid := string(s.List("CronJob")[0].GetUID())
		synctest.Wait()
		s.Apply(manifest("Job", fmt.Sprintf("sync-1, namespace: home, ownerReferences: [{uid: %q, controller: true}]", uid), "", "restartPolicy: Never, containers: [{name: c}]"))
		synctest.Wait()
		time.Sleep(time.Minute)
		s.Apply(warning("refused", uid, "FailedCreate", "violates PodSecurity", "1"))
		if e := now(); len(e.Workloads) != 1 || !e.Up() || len(e.Workloads[0].Runs) != 1 || e.Workloads[0].Refusal == "" {
			t.Errorf("got %+v", e.Workloads)
		}
	})
}

func TestAnAPIThatIsTurnedOffIsNotWatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := clustertest.Simulate(t, nil)
		s.Served = slices.DeleteFunc(s.Served, func(r evidence.Resource) bool { return r.APIVersion == "batch/v1" })
		if _, err := Start(t.Context(), s.Cluster, new(redact.Redactor), nil); err != nil {
			t.Error(err)
		}
	})
}

func TestAPanicInAWatchIsAnErrorOfTheCell(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := clustertest.Simulate(t, nil)
		r, err := Start(t.Context(), s.Cluster, new(redact.Redactor), func(evidence.Ref) evidence.Role { panic("a bug") })
		if err != nil {
			t.Fatal(err)
		}
		s.Apply(healthyNode)
		if synctest.Wait(); r.Err() == nil || !strings.Contains(r.Err().Error(), "a bug") {
			t.Errorf("got %v", r.Err())
		}
	})
}

func TestEachRunOfAPodHasItsOwnCountOfDiscoveryCalls(t *testing.T) {
	r := newOffline(t)
	look := func() {
		r.auditLine([]byte(`{"verb": "get", "user": {"username": "system:serviceaccount:ns:sa"}, "requestURI": "/apis/a.io/v1?timeout=32s", "responseStatus": {"code": 404}}`))
	}
	r.feed(pod, "", "restartCount: 0")
	look()
	r.feed(pod, "", "restartCount: 1, state: {running: {}}, lastState: {terminated: {exitCode: 1}}")
	look()
	look()
	calls := r.evidence().Calls
	if len(calls) != 2 || calls[0].Count+calls[1].Count != 3 || calls[0].APIVersion != "a.io/v1" || !calls[0].Discovery() {
		t.Errorf("got %+v", calls)
	}
}

func TestOnlyAContainerThatPlainlySleepsIsNotWaitedFor(t *testing.T) {
	for command, want := range map[string]bool{
		"probe": true, "probe|http|web": false, "registry.k8s.io/pause:3.10": true, "app": false,
		"busybox|sleep|3600": true, "busybox|/bin/sh|-c|exec sleep infinity": true, "busybox|sh|-c|sleep 5; exit 1": false,
	} {
		words := strings.Split(command, "|")
		if got := sleeps(corev1.Container{Image: words[0], Args: words[1:]}, "probe"); got != want {
			t.Errorf("%s: got %t", command, got)
		}
	}
}
