package record

import (
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/clustertest"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestAContainerIsBusyWhileItComputesOrOpensPorts(t *testing.T) {
	r := newOffline(t)
	node := &clustertest.Fake{}
	r.cluster.Nodes = node
	r.cluster.Capabilities = spec.Capabilities{spec.NodeAccess}
	synctest.Test(t, func(t *testing.T) {
		r.feed(pod, "", `containerID: "containerd://abc", state: {running: {startedAt: "2000-01-01T00:00:00Z"}}`)
		if r.amiss() {
			t.Error("a pod that has just been made gives no cause to look at it")
		}
		time.Sleep(usualStart) // on the simulated clock
		open := []netip.AddrPort{netip.MustParseAddrPort("[::]:80")}
		for i, step := range []struct {
			cluster.Processes
			busy bool
		}{
			{cluster.Processes{CPU: time.Minute}, false},
			{cluster.Processes{CPU: time.Minute + time.Second}, true},
			{cluster.Processes{CPU: time.Minute + time.Second + 10*time.Millisecond}, false},
			{cluster.Processes{Sockets: open}, true},
			{cluster.Processes{Sockets: open}, false},
		} {
			time.Sleep(inspectInterval)
			node.Containers = map[string]cluster.Processes{"abc": step.Processes}
			r.Inspect(t.Context())
			if got := r.evidence().Pods[0].Containers[0].Activity; !r.amiss() || got == nil || got.Busy.Equal(time.Now()) != step.busy {
				t.Errorf("look %d: got %+v, want busy %t", i, got, step.busy)
			}
		}
		time.Sleep(time.Minute)
		if got := r.evidence().Pods[0].Containers[0].Activity; got != nil {
			t.Errorf("an old look still counts: %+v", got)
		}
	})
}

func TestAReplicaSetOfAnUnknownOwnerIsAWorkload(t *testing.T) {
	r := newOffline(t)
	const set = `{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: %[1]s, namespace: ns, uid: %[1]s,
  ownerReferences: [{kind: Rollout, name: app, uid: app, controller: true}]}, spec: {replicas: %d, template: {}}}`
	r.feed(set, "current", 1)
	r.feed(set, "older", 0)
	if got := r.evidence().Workloads; len(got) != 1 || got[0].Name != "current" || got[0].Ready {
		t.Errorf("got %+v", got)
	}
}

func TestASecretThatChangesUnderAPod(t *testing.T) {
	r := newOffline(t)
	synctest.Test(t, func(t *testing.T) {
		const secret = `{apiVersion: v1, kind: Secret, metadata: {name: tls, namespace: ns, resourceVersion: "%d"}}`
		r.feed(secret, 1)
		r.feed(`{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: ns, uid: p}, spec: {volumes: [{secret: {secretName: tls}}]}}`)
		for version := 1; version <= 2; version++ {
			time.Sleep(time.Second)
			r.feed(secret, version)
			if got := r.evidence().Pods[0].SecretChanged; got.IsZero() != (version == 1) {
				t.Errorf("version %d: changed at %s", version, got)
			}
		}
	})
}

func TestWhatIsKnownOfAnObjectThatIsLeft(t *testing.T) {
	r := newOffline(t)
	r.feed(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: ns, uid: db},
  spec: {template: {}, volumeClaimTemplates: [{metadata: {name: data}}]}}`)
	r.feed(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-0, namespace: ns, uid: c}, spec: {volumeName: pvc-1}}`)
	r.feed(`{apiVersion: batch/v1, kind: Job, metadata: {name: job, namespace: ns, uid: j}, spec: {ttlSecondsAfterFinished: 0, template: {}},
  status: {conditions: [{type: Complete, status: "True"}]}}`)
	describe := func(ref evidence.Ref) evidence.Leftover {
		remain := evidence.Leftover{Ref: ref}
		r.Describe(&remain)
		return remain
	}
	claim := evidence.Ref{Kind: "PersistentVolumeClaim", Namespace: "ns", Name: "data-db-0"}
	other := evidence.Ref{Kind: "PersistentVolumeClaim", Namespace: "ns", Name: "data-db-backup"}
	if describe(claim).StatefulSet.Name != "db" || describe(other).StatefulSet.Name != "" {
		t.Error("only the claim with an ordinal is the StatefulSet's")
	}
	if got := describe(evidence.Ref{Kind: "PersistentVolume", Name: "pvc-1"}).Claim; got != claim {
		t.Errorf("the volume's claim is %s", got)
	}
	if !describe(evidence.Ref{Group: "batch", Kind: "Job", Namespace: "ns", Name: "job"}).Expires {
		t.Error("the Job expires")
	}
}

func TestAServicesPortsForMetricsGoByTheirNames(t *testing.T) {
	r := newOffline(t)
	r.feed(`{apiVersion: v1, kind: Service, metadata: {name: s, uid: s}, spec: {ports: [{name: http, port: 80}, {name: http-metrics, port: 90}]}}`)
	if got := r.evidence().Services[0].Metrics; len(got) != 1 || got[0] != 90 {
		t.Errorf("got %v", got)
	}
}
