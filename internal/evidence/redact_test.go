package evidence

import (
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	var r Redactor
	for _, secret := range []string{"hunter2-canary\n", "hunter2-canary-longer", `p@ss "word"`, "first line\nsecond line", "true", "s3cr&t"} {
		r.Learn(secret)
	}
	for text, want := range map[string]string{
		"password=hunter2-canary.":                                              "password=[redacted].",
		"hunter2-canary-longer":                                                 "[redacted]",
		base64.StdEncoding.EncodeToString([]byte("hunter2-canary\n")):           "[redacted]",
		"?p=p%40ss+%22word%22":                                                  "?p=[redacted]",
		`value "p@ss \"word\""`:                                                 `value "[redacted]"`,
		"got second line":                                                       "got [redacted]",
		`{"a":"s3cr\u0026t","b":"{\"a\":\"s3cr\\u0026t\"}"}`:                    `{"a":"[redacted]","b":"{\"a\":\"[redacted]\"}"}`,
		"ready: true":                                                           "ready: true",
		"token eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJzeXN0ZW0ifQ.c2ln here":           "token [redacted] here",
		"Authorization: Bearer abcdefghijklmnop0123":                            "Authorization: [redacted]",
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
	if err := r.Write(dir, Record{
		Evidence: &Evidence{Minor: 34, Events: []Event{{Reason: "Failed", Message: "bad " + canary}}},
		Changes:  []Change{{Object: "Pod a/b", State: canary}},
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
	var e Evidence
	if err := json.Unmarshal(text, &e); err != nil || e.Events[0].Message != "bad [redacted]" {
		t.Errorf("read back %+v, %v", e.Events, err)
	}
}
