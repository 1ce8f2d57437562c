package install

import (
	"bytes"
	"errors"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestSecretValues(t *testing.T) {
	var given map[string]any
	if err := yaml.Unmarshal([]byte(`
auth: {adminPassword: s1, api_key: s2, username: plain, existingSecret: plain, secretName: plain, passwordKey: plain}
credentials: {user: s3, pin: 12345678, enabled: true, file: plain}
env: [{name: DB_TOKEN, value: s4}, {name: LEVEL, value: plain}, {name: TOKEN, valueFrom: {secretKeyRef: {key: plain}}}]
extraObjects: [{kind: Secret, data: {a: s5}}, {kind: ConfigMap, data: {a: plain}}]
tolerations: [{key: plain}]
imagePullSecrets: [plain]
topologyKey: plain
`), &given); err != nil {
		t.Fatal(err)
	}
	p := &Package{Release: spec.Release{Values: given, Set: []string{"bad", "tls.key=*s6,replicas=2"}}}
	if diff := cmp.Diff(strings.Fields("*s6 1.2345678e+07 12345678 s1 s2 s3 s4 s5 s6"), p.SecretValues()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSecretsOfARender(t *testing.T) {
	render := Render{given: map[string]any{"phrase": "part", "level": "debug"}, Documents: parse(file{"f", `
{apiVersion: v1, kind: Secret, stringData: {url: "a-part-b", ca.crt: public}, data: {pin: 123456, word: d29yZA==}}
---
{apiVersion: v1, stringData: {a: kindless}}
---
{kind: ConfigMap, data: {a: debug}}`})}
	if diff := cmp.Diff(strings.Fields("123456 a-part-b d29yZA== kindless part word"), render.Secrets()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestARenderThatFailsKnowsTheScenariosSecrets(t *testing.T) {
	target := refusingServer(t, nil)
	target.Values = map[string]any{"password": "canary"}
	p := &Package{Release: spec.Release{Chart: &spec.Source{}}, broken: errors.New("unreadable")}
	if render := p.Render(t.Context(), target, true); render.err == nil || !slices.Equal(render.Secrets(), []string{"canary"}) {
		t.Errorf("the secrets are %q, with the error %v", render.Secrets(), render.err)
	}
}

func TestABadSetIsNamedWithoutItsValue(t *testing.T) {
	if err := CheckValues(spec.Release{Set: []string{"a[x]=canary"}}); err == nil || strings.Contains(err.Error(), "canary") {
		t.Errorf("the error is %v", err)
	}
}

func TestHelmLogsNoValue(t *testing.T) {
	p := open(t, spec.Release{Values: map[string]any{"auth": map[string]any{"login": "a"}}, Chart: &spec.Source{Path: tree(t, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: mine, version: 1.0.0}", "values.yaml": "auth: {login: {password: canary}}",
	})}})
	filter, ok := log.Writer().(withoutHelm)
	if !ok {
		t.Fatal("the standard logger has no filter")
	}
	defer log.SetOutput(filter)
	logged := func(filtered bool) string {
		var text bytes.Buffer
		if log.SetOutput(&text); filtered {
			log.SetOutput(withoutHelm{&text})
		}
		p.Images("v1.34.3")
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
