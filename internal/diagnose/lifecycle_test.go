package diagnose

import (
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

const (
	guardRefuses   = `Internal error occurred: failed calling webhook "guard.example.com": dial tcp 10.96.0.9:443: connect: connection refused`
	guardUntrusted = `Internal error occurred: failed calling webhook "guard.example.com": x509: certificate signed by unknown authority`
)

func injected(kind spec.Fault) change {
	return func(e *evidence.Evidence) {
		start := e.Latest().Start.Add(time.Minute)
		e.Faults = append(e.Faults, evidence.Fault{Kind: kind, Start: start, End: start.Add(time.Minute)})
	}
}

func TestOutages(t *testing.T) {
	refusing := func(purpose evidence.Purpose, namespace, refusal string, lasted time.Duration, unserved int) change {
		return func(e *evidence.Evidence) {
			request := evidence.Request{
				Purpose: purpose, Object: evidence.Ref{Kind: "Pod", Namespace: namespace}, Operation: admissionv1.Create,
				Error: refusal, Since: e.Check.Start,
			}
			e.Check.Outages = []evidence.Outage{
				{Request: request, Webhook: e.Webhooks[0], Last: request.Since.Add(lasted), Count: 2, Unserved: unserved, Over: true},
			}
		}
	}
	const everyday, moment = evidence.ForEveryday, 400 * time.Millisecond
	intercepting := func(e *evidence.Evidence) { e.Addon.Intercepts = []string{"Pod"} }
	gap, untrusted := refusing(everyday, "other", guardRefuses, moment, 2), refusing(everyday, "other", guardUntrusted, time.Second, 0)
	play(t, map[string]scene{
		"no pod serves":   {changes: with(gap), want: "upgrade-outage", says: "maxUnavailable: 0"},
		"a handover":      {changes: with(refusing(everyday, "other", guardRefuses, time.Second, 0))},
		"a long handover": {changes: with(refusing(everyday, "other", guardRefuses, 5*time.Second, 0)), want: "upgrade-outage"},
		"one call that hangs": {
			changes: with(refusing(everyday, "other", guardRefuses, 10*time.Second, 0), func(e *evidence.Evidence) { e.Check.Outages[0].Count = 1 }),
		},
		"a new CA":                  {changes: with(untrusted), want: "upgrade-outage", says: "keep the CA"},
		"a caBundle mended at once": {changes: with(refusing(everyday, "other", guardUntrusted, moment, 0))},
		"its own kinds":             {changes: with(refusing(evidence.ForWebhook, "other", guardRefuses, moment, 2)), want: "~upgrade-outage"},
		"intercepted by design":     {changes: with(gap, intercepting), want: "~upgrade-outage"},
		"but not in kube-system":    {changes: with(refusing(everyday, "kube-system", guardRefuses, moment, 2), intercepting), want: "upgrade-outage"},
		"and not for a new CA":      {changes: with(untrusted, intercepting), want: "upgrade-outage"},
		"two configurations of one server": {
			changes: with(untrusted, func(e *evidence.Evidence) {
				second := e.Check.Outages[0]
				second.Webhook.Config.Name = "second"
				e.Check.Outages = append(e.Check.Outages, second)
			}),
			want: "upgrade-outage", says: "holds for second",
		},
		"a webhook that stays down": {
			changes: with(gap, serverDown, checking(spec.CheckReady), func(e *evidence.Evidence) { e.Check.Outages[0].Over = false }),
			want:    "not-ready",
		},
	})
}

func TestUndeleted(t *testing.T) {
	leaving := func(remains ...evidence.Leftover) change {
		return func(e *evidence.Evidence) {
			for _, r := range remains {
				if r.Refusal == "" {
					r.Deleted = e.Check.Start
				}
				e.Check.Undeleted, e.Pods, e.Workloads = append(e.Check.Undeleted, r), nil, nil
			}
		}
	}
	queue := evidence.Leftover{Ref: evidence.Ref{Kind: "Queue", Name: "smoke"}, Role: evidence.RoleSmoke, Finalizers: []string{"example.com/drain"}}
	own := evidence.Leftover{Ref: evidence.Ref{Kind: "Namespace", Name: "own"}}
	stale, guarded, protected := own, own, own
	stale.Conditions = []string{"NamespaceDeletionDiscoveryFailure: metrics.example.com/v1: stale GroupVersion discovery"}
	guarded.Refusal, protected.Refusal = guardDown, guardDenies
	deadAPI := func(e *evidence.Evidence) {
		e.APIServices = []evidence.APIService{{Ref: evidence.Ref{Kind: "APIService", Name: "metrics"}, APIVersion: "metrics.example.com/v1"}}
	}
	play(t, map[string]scene{
		"a stranded finalizer":      {changes: with(leaving(queue)), want: "uninstall-stuck", says: "example.com/drain"},
		"that had no chance":        {changes: with(leaving(queue), injected(spec.NamespaceDeleted)), want: "~uninstall-stuck"},
		"an APIService holds it":    {changes: with(leaving(stale), deadAPI), want: "uninstall-stuck", says: "server of APIService metrics"},
		"a dead webhook refuses it": {changes: with(leaving(guarded)), want: "stale-config"},
		"a live one protects it":    {changes: with(leaving(protected)), want: "~uninstall-stuck"},
	})
}

func TestForeignFinalizer(t *testing.T) {
	for name, want := range map[string]bool{
		"kubernetes.io/pvc-protection": false, "batch.kubernetes.io/job-tracking": false, "foregroundDeletion": false,
		"example.com/drain": true, "drain": true, "notkubernetes.io/drain": true,
	} {
		if foreignFinalizer(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}

func TestRefusedWhileReady(t *testing.T) {
	probing := func(port int32, readyAfter time.Duration) change {
		return func(e *evidence.Evidence) {
			e.Webhooks[0].Port, e.Services[0].Targets = 443, map[int32]string{443: "8443"}
			e.Pods[0].Containers[0].ReadinessPort, e.Pods[0].ReadySince = port, e.Latest().End.Add(readyAfter)
		}
	}
	play(t, map[string]scene{
		"the probe asks another port": {
			changes: with(failing(guardRefuses), probing(8081, -time.Second)), want: "ready-too-early(webhook-blocks-itself)", says: "asks port 8081",
		},
		"it asks the webhook's": {changes: with(failing(guardRefuses), probing(8443, -time.Second)), want: "webhook-blocks-itself"},
		"Ready only afterwards": {changes: with(failing(guardRefuses), probing(8081, time.Second)), want: "webhook-blocks-itself"},
	})
}

func TestHosts(t *testing.T) {
	naming := func(host evidence.Host) change {
		return func(e *evidence.Evidence) {
			host.Path, host.Line = "spec.template.spec.containers[0].args[0]", 17
			d := &latest(e).Documents[0]
			d.Hosts, e.Check.Names = []evidence.Host{host}, []spec.Check{spec.CheckReady}
			if service := d.ServiceOf(host); service != serverService {
				e.AbsentServices = []evidence.Ref{service}
			}
		}
	}
	logging := func(line string) change {
		return func(e *evidence.Evidence) { serverDown(e); e.Pods[0].Containers[0].Log = []string{line} }
	}
	absent, short := naming(evidence.Host{Name: "db.own.svc", Service: "db", Namespace: "own"}), naming(evidence.Host{Name: "db", Service: "db"})
	local := naming(evidence.Host{Name: "server.own.svc.cluster.local", Service: "server", Namespace: "own"})
	otherDomain := func(e *evidence.Evidence) { e.Domain = "example.test" }
	play(t, map[string]scene{
		"it breaks the workload":  {changes: with(absent, logging("lookup db.own.svc: no such host")), want: "dangling-service", says: "server.yaml:17"},
		"it breaks nothing":       {changes: with(absent), want: "~dangling-service"},
		"something else is wrong": {changes: with(absent, logging("bad flag")), want: "not-ready ~dangling-service"},
		"an optional neighbour":   {changes: with(naming(evidence.Host{Name: "jaeger.tracing.svc", Service: "jaeger", Namespace: "tracing"}))},
		"a short name":            {changes: with(short, logging("dial tcp: lookup db on 10.96.0.10:53: no such host")), want: "dangling-service"},
		"that is only a word":     {changes: with(short, logging("the db is locked")), want: "not-ready"},
		"the default domain":      {changes: with(local)},
		"under another":           {changes: with(local, otherDomain), want: "~hardcoded-name", says: "example.test"},
	})
}

func TestAStrandedRelease(t *testing.T) {
	budget := evidence.Document{Ref: evidence.Ref{Group: "policy", Kind: "PodDisruptionBudget", Name: "server"}, APIVersion: "policy/v1beta1"}
	unreadable := func(e *evidence.Evidence) {
		const message = `no matches for kind "PodDisruptionBudget" in version "policy/v1beta1"`
		op := latest(e)
		op.Documents, op.Errors = op.Documents[:1], []string{message}
		op.Failures = []evidence.Failure{{Kind: evidence.NoMatch, Object: budget.Ref, APIVersion: budget.APIVersion, Message: message}}
	}
	play(t, map[string]scene{
		"not before Helm has tried": {changes: with(shipping(budget), injected(spec.ClusterUpgraded))},
		"at the next upgrade": {
			changes: with(shipping(budget), then(evidence.Upgrade), unreadable), want: "manifest-api-unserved", says: "removed in 1.25",
		},
	})
}

func TestExitsAtAReboot(t *testing.T) {
	exiting := func(init bool, code int32, after time.Duration) change {
		return func(e *evidence.Evidence) {
			c := &e.Pods[0].Containers[0]
			c.Init, c.Done, c.Exits = init, init, []evidence.Exit{{Code: code, Finished: e.Check.Start.Add(after)}}
		}
	}
	rebooted, stable := injected(spec.NodeRebooted), checking(spec.CheckStable)
	play(t, map[string]scene{
		"killed by it":                 {changes: with(rebooted, stable, exiting(false, 255, 70*time.Second))},
		"an init container runs again": {changes: with(rebooted, stable, exiting(true, 0, time.Second))},
		"it never comes back": {want: "crashloop", changes: with(rebooted, stable, func(e *evidence.Evidence) {
			c, exit := &e.Pods[0].Containers[0], evidence.Exit{Code: 1, Finished: e.Faults[0].End}
			c.Running, c.Exits = time.Time{}, []evidence.Exit{exit, exit}
		})},
		"an exit afterwards": {changes: with(rebooted, stable, exiting(false, 1, 3*time.Minute)), want: "~restarted"},
	})
}

func TestARefusedSuffix(t *testing.T) {
	refusing := func(version string) change {
		return func(e *evidence.Evidence) {
			message := "chart requires kubeVersion: >=1.35.0 which is incompatible with Kubernetes " + version
			latest(e).Errors, latest(e).Failures = []string{message}, []evidence.Failure{{Kind: evidence.KubeVersion, Message: message}}
		}
	}
	play(t, map[string]scene{
		"a vendor's build": {changes: with(refusing("v1.35.3-gke.1000")), want: "version-constraint", says: "-0"},
		"a plain one":      {changes: with(refusing("v1.34.3")), want: "version-constraint", avoids: "-0"},
	})
}
