package redact

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/evidence"
)

func decode(t *testing.T, text string) (tree map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "MASK", `"[redacted]"`)), &tree); err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestOnlyHarmlessValuesAreCopied(t *testing.T) {
	secret := decode(t, `{kind: Secret, stringData: {a: "say sesame twice", b: "port=4711"}}`)
	for given, want := range map[string]string{
		`{a: true, b: 2, c: 8080, d: debug, e: IfNotPresent, f: ClusterIP, g: 128Mi, h: v1.2.3, i: "", j: null, k: [], l: {}}`: "",
		`{auth: {enabled: true, user: admin}, secrets: {rotate: false}, tolerations: [{key: gpu}], existingSecret: mine}`:      "",

		`{a: hunter2, b: two words, c: 48151623, d: "https://example.test/T0/x"}`: `{a: MASK, b: MASK, c: MASK, d: MASK}`,
		`{password: abc, pin: 1234, auth: word, credentials: {user: [me]}}`:       `{password: MASK, pin: MASK, auth: MASK, credentials: {user: [MASK]}}`,
		`{env: [{name: TOKEN, value: abc}]}`:                                      `{env: [{name: TOKEN, value: MASK}]}`,
		`{args: [--password, abc, serve]}`:                                        `{args: [MASK, MASK, serve]}`,
		`{motto: sesame, door: 4711, replicas: 4}`:                                `{motto: MASK, door: MASK, replicas: 4}`,
		`{tokens: {a1b2c3d4: 1, e5f6g7h8: 2}}`:                                    `{tokens: {MASK: MASK, "[redacted]1": MASK}}`,
		`{registries: {"https://me:pw@example.test": true}}`:                      `{registries: {"https://[redacted]@example.test": true}}`,
	} {
		if want == "" {
			want = given
		}
		var r Redactor
		r.LearnValues(decode(t, given), secret)
		if diff := cmp.Diff(decode(t, want), r.Values(decode(t, given))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", given, diff)
		}
	}
}

func TestSet(t *testing.T) {
	var r Redactor
	r.LearnValues(decode(t, `env: [{name: PASSWORD, value: abc}]`))
	for given, want := range map[string]string{
		`replicas=2,a.b[0].c=debug,zones={a,b},none=`: `replicas=2,a.b[0].c=debug,zones={a,b},none=`,
		`adminPassword=4815,replicas=2`:               `adminPassword=[redacted],replicas=2`,
		`credentials.user=me`:                         `credentials.user=[redacted]`,
		`note=a\,b=c,list={a,X9y}`:                    `note=[redacted],list=[redacted]`,
		`password=abc,def`:                            `password=[redacted],[redacted]`,
		`env[0].value=abc`:                            `env[0].value=[redacted]`,
	} {
		if got := r.Set(given); got != want {
			t.Errorf("Set(%q) = %q, want %q", given, got, want)
		}
	}
}

func TestURLs(t *testing.T) {
	for given, want := range map[string]string{
		`"https://u:CAN/ARY/x@127.0.0.1:1/a.yaml" is bad`: `"https://[redacted]@127.0.0.1:1/a.yaml" is bad`,
		`get http://h/a?key=x&code=y: refused`:            `get http://h/a?key=[redacted]&code=[redacted]: refused`,
		`https://t0ken@h/a.git//dir?ref=v1&bare#part`:     `https://[redacted]@h/a.git//dir?ref=v1&[redacted]#[redacted]`,
		`oci://h:5000/a@sha256:ab, is it there?`:          `oci://h:5000/a@sha256:ab, is it there?`,
	} {
		if got := URLs(given); got != want || URLs(got) != got {
			t.Errorf("URLs(%q) = %q and then %q, want %q", given, got, URLs(got), want)
		}
	}
}

const workload = `
kind: Job
metadata: {name: mine-web, namespace: mine-system}
spec:
  volumes: [{secret: {secretName: serving-cert, items: [{key: tls.key}]}}]
  containers:
  - args: [--token=canary-1, --api-key, canary-2, --tls-key=/etc/tls/tls.key, --secret-name=serving-cert, --token, --verbose]
    command: [sh, -c, mysql --password canary-3 --host database]
    env:
    - {name: DB_PASSWORD, value: canary-4}
    - {name: URL, value: "postgres://app:canary-5@database/x"}
    - {name: PIN, value: 48151623}
    - {name: DB_PASS, value: zq}
    - {name: TOKEN, valueFrom: {secretKeyRef: {name: missing-one, key: password}}}
    - {name: MOTTO, value: a chart's own}
`

func TestLiteralsAreHiddenInText(t *testing.T) {
	var r Redactor
	for _, object := range []string{
		workload,
		`{kind: ConfigMap, data: {password: canary-6, app.ini: "level = verbose\napi_key = canary-7"}}`,
		`{kind: Secret, data: {a: Y2FuYXJ5LTg=, ca.crt: Y2VydGlmaWNhdGU=}, stringData: {a: mine-web, b: mine-system, c: missing-one}}`,
		`{kind: CustomResourceDefinition, spec: {password: {description: described}}}`,
	} {
		r.LearnObject(decode(t, object))
	}
	r.LearnValues(decode(t, `{tls: {key: "*canary-9"}, auth: {username: somebody}, big: {token: 123456789}}`))
	for secret := range strings.FieldsSeq("canary-1 canary-2 canary-3 canary-4 canary-5 canary-6 canary-7 canary-8 canary-9 48151623 1.23456789e+08") {
		if got := r.Text("got " + secret); got != "got [redacted]" {
			t.Errorf("%s is shown as %q", secret, got)
		}
	}
	const ordinary = "mine-system/mine-web missing-one serving-cert /etc/tls/tls.key password database --verbose certificate described somebody"
	if got := r.Text(ordinary); got != ordinary {
		t.Errorf("got %q", got)
	}
}

func TestJSONKeys(t *testing.T) {
	var r Redactor
	r.Learn("message")
	r.Learn("canary-1")
	if got := string(r.JSON([]byte(`{"message":{"canary-1":1}}`))); got != `{"message":{"[redacted]":1}}` {
		t.Errorf("got %s", got)
	}
}

func TestManifestsAreWrittenWithoutSecrets(t *testing.T) {
	var r Redactor
	render := evidence.Render{Action: evidence.Install}
	for i, object := range []string{workload, `{kind: Secret, metadata: {name: db}, data: {a: enE=}, stringData: {b: mine-web, ca.crt: zq}}`} {
		r.LearnObject(decode(t, object))
		render.Manifests = append(render.Manifests, evidence.Manifest{File: "templates/a.yaml", Line: i + 1, Content: decode(t, object)})
	}
	r.LearnValues(map[string]any{"motto": "a chart's own"})
	dir := t.TempDir()
	if err := r.Write(dir, evidence.Record{Renders: []evidence.Render{render}}); err != nil {
		t.Fatal(err)
	}
	written, err := os.ReadFile(filepath.Join(dir, "manifests", "1-install.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for _, secret := range []string{"canary", "48151623", "zq", "enE=", "own", "b: mine-web"} {
		if strings.Contains(string(written), secret) {
			t.Errorf("%s is in\n%s", secret, written)
		}
	}
	for _, kept := range []string{"# Source: templates/a.yaml:2", "name: mine-web", "name: DB_PASSWORD", "key: password", "ca.crt: '[redacted]'"} {
		if !strings.Contains(string(written), kept) {
			t.Errorf("%s is not in\n%s", kept, written)
		}
	}
}

func TestAValueThatBreaksItsDocumentIsHidden(t *testing.T) {
	var r Redactor
	r.LearnObject(nil)
	r.LearnValues(map[string]any{"motto": "*canary!x"}, nil)
	if got := r.Text("unknown anchor 'canary' referenced"); got != "unknown anchor '[redacted]' referenced" {
		t.Errorf("got %q", got)
	}
}

func TestWhatTheReportMasksIsMaskedInText(t *testing.T) {
	const long = "canary words that go on for long enough to be folded by a writer of YAML, and then end in canary"
	values := map[string]any{"motto": "Canary-1", "config": "first canary\n  second: canary\n", "story": long, "image": "example.test/app"}
	var r Redactor
	r.LearnValues(values)
	whole := b64(strings.Repeat("-", 52) + " Canary-1 " + strings.Repeat("-", 60))
	wrapped := whole[:76] + "\n  " + whole[76:152] + "\n  " + whole[152:]
	for given, want := range map[string]string{
		"got Canary-1 from example.test/app":             "got [redacted] from example.test/app",
		"a: |\n    first canary\n      second: canary":   "a: |\n    [redacted]",
		strings.Replace(long, "writer ", "writer\n ", 1): mask,
		b64("a: |\n  first canary\n    second: canary"):  mask,
		b64(b64("motto=Canary-1")):                       mask,
		wrapped + "\nkind: Pod":                          mask + "\nkind: Pod",
		b64("nothing secret in here"):                    b64("nothing secret in here"),
	} {
		if got := r.Text(given); got != want {
			t.Errorf("Text(%q) = %q, want %q", given, got, want)
		}
	}
}

func TestHelmsRecordOfAReleaseIsMasked(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(`{"config": {"password": "unknown to the redactor"}}`)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	var r Redactor
	for _, record := range []string{b64(packed.String()), b64(b64(packed.String())), b64(b64(packed.String()))[:61]} {
		if got := r.Text("release: " + record + "\n"); got != "release: [redacted]\n" {
			t.Errorf("got %q", got)
		}
	}
}

func TestTheCredentialsOfACommand(t *testing.T) {
	learn := func(object map[string]any, text string) string {
		var r Redactor
		r.LearnObject(object)
		return r.Text(text)
	}
	for name := range strings.FieldsSeq("GH_PAT GH_PAT_RO MYSQL_PW CI_JOB_JWT CI_JOB_JWT_V2 DB_PASS_PROD DOCKER_AUTH_CONFIG " +
		"AWS_ACCESS_KEY_ID API_KEY_PROD SSH_KEY_B64 SYSTEM_ACCESSTOKEN NPM_CONFIG__AUTH githubPat") {
		if got := learn(decode(t, "env: [{name: "+name+", value: canary1}]"), "canary1"); got != mask {
			t.Errorf("%s is shown as %q", name, got)
		}
	}
	for _, args := range []string{"-p, canary1", "-pcanary1", "-u, 'me:canary1'", "'--user=me:canary1'", "-c, 'curl -u me:canary1 x'"} {
		if got := learn(decode(t, "args: ["+args+"]"), "canary1"); got != mask {
			t.Errorf("%s is shown as %q", args, got)
		}
	}
	const harmless = `compat 8080:80 {"spec":1} /tmp/out arallel 100000`
	object := `{args: [-p, "8080:80", -p, '{"spec":1}', -p, /tmp/out, -parallel, -u, "100000:100000"], env: [{name: PATTERN, value: compat}]}`
	if got := learn(decode(t, object), harmless); got != harmless {
		t.Errorf("got %q", got)
	}
}

func TestAShortSecretValueIsMaskedInManifests(t *testing.T) {
	var r Redactor
	r.LearnDefaults(decode(t, `db: {password: zq7}`))
	text, err := r.manifests(evidence.Render{Manifests: []evidence.Manifest{{Content: decode(t, `{kind: ConfigMap, data: {login: zq7}}`)}}})
	if err != nil || strings.Contains(string(text), "zq7") {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestJSONKeepsATimeThatHoldsASecretsDate(t *testing.T) {
	var r Redactor
	r.Learn("2026-03-04")
	got := string(r.JSON([]byte(`{"now":"2026-03-04T05:06:07.123456789+01:00","message":"it is 2026-03-04","day":"2026-03-04"}`)))
	if got != `{"now":"2026-03-04T05:06:07.123456789+01:00","message":"it is [redacted]","day":"[redacted]"}` {
		t.Errorf("got %s", got)
	}
}
