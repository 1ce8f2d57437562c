package install

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/evidence"
)

func TestAnInstallBreaksOffAtItsFirstWorkload(t *testing.T) {
	b := NewInterrupter(evidence.Install, Render{Documents: Parse(File{Name: "all.yaml", Text: `# YAML
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{image: web}]}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}`})})
	for _, step := range []struct {
		method, object string
		stopped        bool
	}{
		{http.MethodPost, "ServiceAccount web", false},
		{http.MethodGet, "Pod web", false},
		{http.MethodPost, "Pod web", true},
		{http.MethodPatch, "ConfigMap later", true},
		{http.MethodPut, "Secret sh.helm.release.v1.web.v1", false},
		{http.MethodDelete, "Job hook", true},
	} {
		kind, name, _ := strings.Cut(step.object, " ")
		objectOf := func(*http.Request) evidence.Ref { return evidence.Ref{Kind: kind, Name: name} }
		if b.stops(httptest.NewRequestWithContext(t.Context(), step.method, "/", nil), objectOf) != step.stopped {
			t.Errorf("%s %s: want stopped %t", step.method, step.object, step.stopped)
		}
	}
	if object, _ := b.Reached(); object.Kind != "Pod" {
		t.Errorf("it broke off at %s", object)
	}
}

func TestEachTryGoesOnToTheNextBoundary(t *testing.T) {
	hook := func(name, event, weight string) Document {
		d := Parse(File{Text: "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + ", annotations: {helm.sh/hook-weight: '" + weight + "'}}"})[0]
		d.Hooks = strings.Fields(event)
		return d
	}
	render := Render{Documents: []Document{
		hook("last", "pre-upgrade pre-delete post-upgrade", "10"), hook("rights", "pre-upgrade pre-delete", "9"),
		hook("main", "", ""), hook("after", "post-upgrade post-delete", ""),
	}}
	for action, c := range map[evidence.Action]struct{ requests, want string }{
		evidence.Upgrade:   {"DELETE last,POST rights,POST last,PATCH main,POST last,POST after", "last main after"},
		evidence.Uninstall: {"POST rights,POST last,DELETE last,DELETE main,POST after", "last main"},
	} {
		b := NewInterrupter(action, render)
		var stops []string
		for b.Rearm() && len(stops) < 5 {
			for request := range strings.SplitSeq(c.requests, ",") {
				method, name, _ := strings.Cut(request, " ")
				b.stops(httptest.NewRequestWithContext(t.Context(), method, "/", nil), func(*http.Request) evidence.Ref {
					return evidence.Ref{Kind: "Pod", Name: name}
				})
			}
			object, _ := b.Reached()
			stops = append(stops, object.Name)
		}
		if got := strings.Join(stops, " "); got != c.want {
			t.Errorf("the %s stopped at %q, want %q", action, got, c.want)
		}
	}
}

func TestAnInstallerSeesTheVendorsSuffix(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"major": "1", "minor": "34", "gitVersion": "v1.34.1+abc"}`))
	}))
	defer server.Close()
	info, err := newSession(t.Context(), Target{Config: &rest.Config{Host: server.URL}, VersionSuffix: "-gke.1"}).ServerVersion()
	if err != nil || info.GitVersion != "v1.34.1-gke.1" {
		t.Errorf("got %v, %v", info, err)
	}
}
