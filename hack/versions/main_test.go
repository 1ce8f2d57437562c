package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func ref(version, digit string) string {
	return "kindest/node:v" + version + "@sha256:" + strings.Repeat(digit, 64)
}

func notes(tag, day, flag string, refs ...string) string {
	return fmt.Sprintf(`{"tag_name": %q, "published_at": "2026-01-%sT00:00:00Z", %s "body": %q}`, tag, day, flag, "Images:\r\n- `"+strings.Join(refs, "`\r\n- `")+"`")
}

func TestRefresh(t *testing.T) {
	const old, recent = "\tlegacy\tv1\t-\n", "\thosts\tany\ta: b\n"
	before := "# A comment.\n" + ref("1.30.5", "0") + old + ref("1.31.2", "0") + old + ref("1.32.1", "0") + recent
	pages := "[" + notes("v0.5.0", "05", `"prerelease": true,`, ref("1.32.11", "5")) + "," +
		notes("v0.4.0", "04", `"draft": true,`, ref("1.34.0", "4")) + "," +
		notes("v0.3.0", "03", "", ref("1.34.0-rc.1", "3"), ref("1.33.0", "3"), ref("1.32.9", "3"), ref("1.31.2", "3")) + "]\n[" +
		notes("v0.2.0", "02", "", ref("1.32.10", "2"), ref("1.31.2", "2"), ref("1.30.4", "2"), ref("1.29.9", "2")) + "]"
	after := "# A comment.\n" + ref("1.30.5", "0") + old + ref("1.31.2", "3") + old + ref("1.32.10", "2") + recent + ref("1.33.0", "3") + recent

	for name, c := range map[string]struct{ table, input, want, said string }{
		"newer images":  {before, pages, after, "added " + ref("1.33.0", "3") + ", from kind v0.3.0"},
		"no digest yet": {before + "kindest/node:v1.33.0" + recent, pages, after, "updated " + ref("1.33.0", "3")},
		"nothing new":   {after, pages, after, ""},
		"a gap":         {before, "[" + notes("v1", "01", "", ref("1.32.2", "1"), ref("1.34.0", "1")) + "]", before, "none of 1.33"},
		"no images":     {before, "[]", before, "name no node image"},
		"a rate limit":  {before, `{"message": "API rate limit exceeded"}`, before, "not GitHub's list of releases"},
		"another table": {"# A comment.\n", pages, "# A comment.\n", "has no rows"},
	} {
		path := filepath.Join(t.TempDir(), "releases.tsv")
		if err := os.WriteFile(path, []byte(c.table), 0o644); err != nil {
			t.Fatal(err)
		}
		var said strings.Builder
		if err := refresh(path, strings.NewReader(c.input), &said); err != nil {
			said.WriteString(err.Error())
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != c.want {
			t.Errorf("%s: the table is\n%s%v", name, got, err)
		}
		if !strings.Contains(said.String(), c.said) || c.said == "" && said.Len() > 0 {
			t.Errorf("%s: it says %q, want %q", name, &said, c.said)
		}
	}
}
