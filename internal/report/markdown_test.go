package report

import (
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	text := rendered(t, writeMarkdown, mixed())
	for _, want := range []string{
		"# Seatrial: failed\n",
		"| runtime-api-unserved | error | volcano | Deployment volcano-system/volcano-admission | 1.23 | install |\n",
		`
| Kubernetes | install | restart |
| --- | --- | --- |
| v1.9.1 | ≈ known |  |
| v1.15.0 | ○ skipped |  |
| v1.30.0 | ◐ partial | ‼ error |
| v1.34.0 | ✓ pass | – n/a |
`,
		"```text\n" + unserved().Text(),
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	text := rendered(t, writeMarkdown, everywhere("<img src=x>|[a](b)\n````\n# c"))
	tables, details, found := strings.Cut(text, "`````text\n")
	if !found || strings.Count(details, "`````") != 1 {
		t.Fatalf("the fence is not longer than those in the text:\n%s", text)
	}
	if want := `| \<img src=x\>\|\[a\](b)\\n`; !strings.Contains(tables, want) || strings.Contains(tables, "\n# c") {
		t.Errorf("want %s, on one line, in:\n%s", want, tables)
	}
}

func TestMarkdownStaysSmall(t *testing.T) {
	c := unserved()
	c.Reason = strings.Repeat("long ", maxDetails/8)
	text := rendered(t, writeMarkdown, Report{Cells: []Cell{c, c, c}})
	if len(text) > maxDetails || !strings.Contains(text, "For 2 cells that did not fit") {
		t.Errorf("%d bytes, ending %q", len(text), text[len(text)-100:])
	}
}
