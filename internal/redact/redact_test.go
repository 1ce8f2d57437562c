package redact

import (
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
)

func TestText(t *testing.T) {
	var r Redactor
	for _, secret := range []string{"hunter2-canary\n", "hunter2-canary-longer", `p@ss "word"`, "first line\nsecond line", "true", "s3cr&t"} {
		r.Learn(secret)
	}
	for text, want := range map[string]string{
		"I got hunter2-canary.": "I got [redacted].",
		"hunter2-canary-longer": "[redacted]",
		base64.StdEncoding.EncodeToString([]byte("hunter2-canary\n")): "[redacted]",
		"?p=p%40ss+%22word%22":  "?p=[redacted]",
		`value "p@ss \"word\""`: `value "[redacted]"`,
		"got second line":       "got [redacted]",
		`{"a":"s3cr\u0026t","b":"{\"a\":\"s3cr\\u0026t\"}"}`:                    `{"a":"[redacted]","b":"{\"a\":\"[redacted]\"}"}`,
		`DB_PASSWORD=1234 {"apiKey":42,"token":"a b"} password: x1y`:            `DB_PASSWORD=[redacted] {"apiKey":[redacted],"token":"[redacted]"} password: [redacted]`,
		"cannot read token: open /a: --token=/var/run/a --token=$(A)":           "cannot read token: open /a: --token=/var/run/a --token=$(A)",
		"https://u:CAN/ARY/x@127.0.0.1:1/a.yaml":                                "https://[redacted]@127.0.0.1:1/a.yaml",
		"get /a?key=abc: refused":                                               "get /a?key=[redacted]: refused",
		"docker-pullable://nginx@sha256:ab":                                     "docker-pullable://nginx@sha256:ab",
		"ready: true":                                                           "ready: true",
		"token eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJzeXN0ZW0ifQ.c2ln here":           "token [redacted] here",
		"Authorization: Bearer abcdefghijklmnop0123":                            "Authorization: Bearer [redacted]",
		"Authorization:[Basic dXNlcjpwYXNz]":                                    "Authorization:[Basic [redacted]]",
		"git https://ghp_0123@example.test/a":                                   "git https://[redacted]@example.test/a",
		`["http://db:80","a@example.test"]`:                                     `["http://db:80","a@example.test"]`,
		"redis://:p@ss@cache:6379":                                              "redis://[redacted]@cache:6379",
		"/a?private_token=abc&ref=v1&sig=d%2F":                                  "/a?private_token=[redacted]&ref=v1&sig=[redacted]",
		"oci://example.test:5000/a@sha256:ab":                                   "oci://example.test:5000/a@sha256:ab",
		"postgres://app:s3cr3t@db:5432/x":                                       "postgres://[redacted]@db:5432/x",
		"a -----BEGIN EC PRIVATE KEY-----\nMHc\n-----END EC PRIVATE KEY----- b": "a [redacted] b",
		"cut -----BEGIN PRIVATE KEY-----\nMHc":                                  "cut [redacted]",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWriteLeavesNoSecretAndValidJSON(t *testing.T) {
	const canary = `canary<"&>value`
	var r Redactor
	r.Learn(canary)
	r.Learn("message") // also the name of a key
	audit, err := json.Marshal(map[string]string{"requestURI": canary})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := r.Write(dir, evidence.Record{
		Evidence: &evidence.Evidence{Minor: 34, Events: []evidence.Event{{Reason: "Failed", Message: "bad " + canary}}},
		Changes:  []evidence.Change{{Object: "Pod a/b", State: canary}},
		Audit:    audit,
		Logs:     map[string]string{"../../escape.log": "using " + canary},
	}); err != nil {
		t.Fatal(err)
	}
	var files []string
	if err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, path))
		if files = append(files, path); strings.Contains(string(text), "canary") || !strings.Contains(string(text), mask) {
			t.Errorf("%s holds %s", path, text)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Join(files, " "), "audit.jsonl changes.json evidence.json logs/escape.log"; got != want {
		t.Errorf("wrote %s, want %s", got, want)
	}
	text, err := os.ReadFile(filepath.Join(dir, "evidence.json"))
	if err != nil {
		t.Fatal(err)
	}
	var e evidence.Evidence
	if err := json.Unmarshal(text, &e); err != nil || e.Events[0].Message != "bad [redacted]" {
		t.Errorf("read back %+v, %v", e.Events, err)
	}
}

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// echoes lists the ways in which programs print a value.
func echoes(value string) map[string]string {
	inJSON, _ := json.Marshal(value)
	quoted := strconv.Quote(value)
	return map[string]string{
		"text": value, "query": url.QueryEscape(value), "path": url.PathEscape(value),
		"JSON": string(inJSON[1 : len(inJSON)-1]), "Go": quoted[1 : len(quoted)-1], "base64": b64(value),
	}
}

func TestEveryEchoIsHiddenWhole(t *testing.T) {
	for _, secret := range []string{"canary", `c<a>n&a'r"y ???~~~ é/+z`, "\xffcanary\x00\x01z", strings.Repeat("long canary & ", 30) + "end"} {
		var r Redactor
		r.Learn(secret)
		for form, echo := range echoes(secret) {
			if got := r.Text("got (" + echo + ") 1 time"); got != "got ([redacted]) 1 time" {
				t.Errorf("%.20q as %s: %.200q", secret, form, got)
			}
		}
	}
}

func TestASecretInsideLongerBase64(t *testing.T) {
	var r Redactor
	r.Learn("canary-canary")
	for _, user := range []string{"a:", "ab:", "abc:"} {
		encoded := b64(user + "canary-canary")
		if got := r.Text(encoded); strings.Contains(got, encoded[8:14]) {
			t.Errorf("after %q: %s", user, got)
		}
	}
}

func TestFieldsOfADocument(t *testing.T) {
	const ordinary = "appuser at db.team-a.svc:5432 in kube-system, registry.example.test, image app:v1.20.3, Secret serving-cert"
	for document, secret := range map[string]string{
		`{"host":"db.team-a.svc","user":"appuser","password":"can\"ary"}`:              `can"ary`,
		`{"auths":{"registry.example.test":{"auth":"` + b64("appuser:canary") + `"}}}`: "canary",
		"namespace: kube-system\nsecretName: serving-cert\napiKey: 'can''ary'\n":       "can'ary",
		"image: app:v1.20.3@sha256:ab\npassphrase: my own canary\n":                    "my own canary",
		"DB_HOST=db.team-a.svc\r\nexport DB_PASS=canary\r\n":                           "canary",
		"[default]\naws_secret_access_key = can/ary\n":                                 "can/ary",
		"<user>appuser</user><password>canary</password>":                              "canary",
		"Server=db.team-a.svc;Pwd=canary;User=appuser":                                 "canary",
		"postgres://appuser:can%40ary@db.team-a.svc:5432/x":                            "can@ary",
		"appuser:canary@tcp(db.team-a.svc:5432)/x":                                     "canary",
		"peers:\n- Canary0123456789xyz\n":                                              "Canary0123456789xyz",
	} {
		var r Redactor
		r.Learn(document)
		if got := r.Text(ordinary + " (" + secret + ") (" + b64(secret) + ")"); got != ordinary+" ([redacted]) ([redacted])" {
			t.Errorf("%q: got %q", document, got)
		}
	}
}

func TestCutAndOverlappingValues(t *testing.T) {
	var r Redactor
	for _, secret := range []string{"team-a-system-canaryvalue", "Xy7canary0-0123456789", "0123456789-more", "abcdef", "abcdefgh-1", "abcdefgh-2"} {
		r.Learn(secret)
	}
	for text, want := range map[string]string{
		"got team-a-system-can\nnext":               "got [redacted]\nnext",
		"got team-a-system-... (cut)":               "got [redacted]... (cut)",
		`got "Xy7canary0"`:                          `got "[redacted]"`,
		b64("team-a-system-canaryvalue")[:22] + "…": "[redacted]…",
		"Xy7canary0-0123456789-more":                "[redacted]",
		"abcdefgh-3":                                "[redacted]gh-3",
		"in team-a-system":                          "in team-a-system",
		"team-a-system-controller":                  "team-a-system-controller",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestKeptNamesStayReadable(t *testing.T) {
	var r Redactor
	for _, secret := range []string{"postgres", "system", "db.team-a.svc.cluster.local:5432", "other-canary", "db:123456"} {
		r.Learn(secret)
	}
	for _, name := range []string{"postgres", "postgres-0", "kube-system", "db", "team-a"} {
		r.Keep(name)
	}
	const names = "Pod kube-system/postgres-0 cannot reach db.team-a.svc.cluster.local:5432 of Service postgres."
	for text, want := range map[string]string{
		names:                               names,
		`{"password": "postgres"}`:          `{"password": "[redacted]"}`,
		"postgres-1 other-canary db:123456": "[redacted]-1 [redacted] [redacted]",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("canary", "before", "after")
	f.Add("{\"password\": \"a'b\\\"cdefg\"}\nsecond line", "\xff", "aaaa")
	f.Fuzz(func(t *testing.T, secret, before, after string) {
		var r Redactor
		r.Learn(before)
		r.Learn(secret)
		secret = strings.TrimSpace(secret)
		got := r.Text(before + secret + after)
		for part := range strings.SplitSeq(got, mask) {
			if len(secret) >= shortestSecret && !strings.Contains(secret, "redacted") && strings.Contains(part, secret) {
				t.Errorf("%q is left in %q", secret, got)
			}
		}
	})
}

// BenchmarkManySecrets learns 5,000 private keys as a cell does, and then redacts a log of 1 MiB.
func BenchmarkManySecrets(b *testing.B) {
	log := strings.Repeat("I0102 15:04:05.000000 1 controller.go:42] synced https://10.96.0.1/apis/apps/v1?limit=500 in kube-system\n", 10_000)
	for b.Loop() {
		var r Redactor
		for i := range 5000 {
			key := "-----BEGIN PRIVATE KEY-----\n"
			for line := range 26 {
				sum := sha512.Sum384(fmt.Append(nil, i, line))
				key += b64(string(sum[:])) + "\n"
			}
			r.Learn(b64(key))
			r.Learn(key)
			r.Text("a line of progress")
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc>>20), "MiB")
		if r.Text(log) != log {
			b.Fatal("the log is garbled")
		}
	}
}
