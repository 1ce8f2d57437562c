package probe

import (
	"cmp"
	"errors"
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

// outagesOf upgrades an add-on whose webhook on ConfigMaps fails with refusal for two seconds.
func outagesOf(t *testing.T, settings, refusal string) (outages []evidence.Outage) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := clustertest.Simulate(t, wholeCluster)
		start := time.Now()
		s.Admit = func(u *unstructured.Unstructured) error {
			if since := time.Since(start); u.GetKind() == "ConfigMap" && since >= time.Second && since < 3*time.Second {
				return errors.New(refusal)
			}
			return nil
		}
		pkg := &install.Package{Release: spec.Release{Name: "mine", Namespace: "home"}}
		tr, err := trial.Start(t.Context(), s.Cluster, trial.Subject{Current: pkg}, new(redact.Redactor))
		if err != nil {
			t.Fatal(err)
		}
		s.Apply(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: guard},
  webhooks: [{name: guard.example.com, clientConfig: {service: {name: guard, namespace: home}}, ` + settings + `,
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}]}`)
		synctest.Wait()
		p := NewProber(tr)
		defer p.StopWatching()
		unwatched := p.WatchUpgrade(t.Context())
		time.Sleep(5 * time.Second) // on the simulated clock
		check, err := p.Begin(t.Context(), spec.Expect{Checks: []spec.Check{spec.CheckUpgraded}})
		if err := cmp.Or(unwatched, err, check.Probe(t.Context(), true)); err != nil {
			t.Fatal(err)
		}
		outages = tr.Evidence(t.Context()).Check.Outages
	})
	return outages
}

func TestTrafficNotesWhatAWebhookFailsDuringAnUpgrade(t *testing.T) {
	const down, closed = `failed calling webhook "guard.example.com": connection refused`, "failurePolicy: Fail"
	for settings, purpose := range map[string]evidence.Purpose{
		closed: evidence.ForEveryday,
		closed + ", objectSelector: {matchLabels: {guard: me}}": evidence.ForWebhook,
	} {
		got := outagesOf(t, settings, down)
		if len(got) != 1 || got[0].Request.Purpose != purpose || got[0].Count != 10 || got[0].Unserved != 10 || !got[0].Over {
			t.Errorf("%s: got %+v", settings, got)
		}
	}
	for _, refusal := range []string{`admission webhook "guard.example.com" denied the request`, `failed calling webhook "other.example.com"`} {
		if got := outagesOf(t, closed, refusal); len(got) > 0 {
			t.Errorf("%s counts as %+v", refusal, got)
		}
	}
}
