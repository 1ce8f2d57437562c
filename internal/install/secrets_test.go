package install

import (
	"bytes"
	"errors"
	"log"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestARenderRegistersItsSecrets(t *testing.T) {
	render := Render{given: map[string]any{"phrase": "canary-1", "level": "verbose"}, Documents: Parse(File{Name: "f", Text: `
{apiVersion: v1, kind: Secret, stringData: {url: "a-canary-1-b"}}
---
{apiVersion: v1, stringData: {a: canary-2}}
---
{kind: Secret, stringData: {a: canary-3}}
---
{kind: ConfigMap, data: {a: verbose}}`})}
	var r redact.Redactor
	render.Register(&r)
	if got := r.Text("canary-1 canary-2 canary-3 verbose"); got != "[redacted] [redacted] [redacted] verbose" {
		t.Errorf("got %q", got)
	}
}

func TestAChartsOwnSecretsAreRegistered(t *testing.T) {
	p := open(t, spec.Release{Chart: &spec.Source{Path: tree(t, map[string]string{
		"Chart.yaml":            "{apiVersion: v2, name: mine, version: 1.0.0}",
		"values.yaml":           "{db: {password: Canary-1}, secretsBackend: kubernetes, motto: a public default}",
		"charts/db/Chart.yaml":  "{apiVersion: v2, name: db, version: 1.0.0}",
		"charts/db/values.yaml": "rootPassword: canary",
	})}})
	var r redact.Redactor
	target := p.Target(nil)
	target.Kubernetes = "v1.34.3"
	render := p.Render(t.Context(), target)
	render.Register(&r)
	if got := r.Text("Canary-1 canary kubernetes a public default"); got != "[redacted] [redacted] kubernetes a public default" {
		t.Errorf("got %q", got)
	}
}

func TestAParseErrorQuotesNothingOfASecret(t *testing.T) {
	for _, value := range []string{"*canary", "*canary!x", "!!int canary", "{{canary: 1}}", "{[canary, canary2]: 1}", "a\n--- canary"} {
		render := Render{Documents: Parse(File{Name: "f", Text: "kind: Secret\nstringData:\n  motto: " + value + "\nmetadata:\n  name: mine\n"})}
		var r redact.Redactor
		render.Register(&r)
		if problem := render.Documents[0].Problem; problem == "" || strings.Contains(r.Text(problem), "canary") {
			t.Errorf("%s: the problem is %q", value, r.Text(problem))
		}
	}
}

func TestARenderThatFailsKnowsTheScenariosSecrets(t *testing.T) {
	target := refusingServer(t, nil)
	target.Values = map[string]any{"password": "canary"}
	p := &Package{Release: spec.Release{Chart: &spec.Source{}}, broken: errors.New("unreadable")}
	var r redact.Redactor
	render := p.Render(t.Context(), target)
	render.Register(&r)
	if got := r.Text("canary"); render.Err == nil || got != "[redacted]" {
		t.Errorf("got %q, with the error %v", got, render.Err)
	}
}

func TestTheEvidenceOfARenderHasEachMapping(t *testing.T) {
	render := Render{Documents: Parse(File{Name: "f", Text: "{apiVersion: v1, kind: Pod, spec: {priority: 1}}\n---\n[a list]\n---\n{kind: Pod}"})}
	want := evidence.Render{Action: evidence.Upgrade, Manifests: []evidence.Manifest{
		{File: "f", Line: 1, Content: map[string]any{"apiVersion": "v1", "kind": "Pod", "spec": map[string]any{"priority": int64(1)}}},
		{File: "f", Line: 5, Content: map[string]any{"kind": "Pod"}},
	}}
	if diff := cmp.Diff(want, render.Evidence(evidence.Upgrade)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestABadSetIsNamedWithoutItsValue(t *testing.T) {
	if err := CheckValues(spec.Release{Set: []string{"a[x]=canary", "password=a,canary"}}); err == nil || strings.Contains(err.Error(), "canary") {
		t.Errorf("the error is %v", err)
	}
}

func TestHelmLogsNoValue(t *testing.T) {
	p := open(t, spec.Release{Values: map[string]any{"auth": map[string]any{"login": "a"}}, Chart: &spec.Source{Path: tree(t, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: mine, version: 1.0.0}", "values.yaml": "auth: {login: {password: canary}}",
	})}})
	if _, filtered := log.Writer().(withoutHelm); filtered {
		t.Fatal("the import alone has changed the standard logger")
	}
	defer log.SetOutput(log.Writer())
	logged := func(filtered bool) string {
		var text bytes.Buffer
		if log.SetOutput(&text); filtered {
			defer BorrowHelm()()
		}
		p.Images(t.Context(), "v1.34.3")
		log.Print("the user's own")
		return text.String()
	}
	if text := logged(false); !strings.Contains(text, "canary") {
		t.Errorf("Helm no longer logs the value: %q", text)
	}
	if text := logged(true); strings.Contains(text, "canary") || !strings.Contains(text, "the user's own") {
		t.Errorf("the log has %q", text)
	}
}
