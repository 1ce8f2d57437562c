package report

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func rendered(t testing.TB, write func(io.Writer, Report) error, r Report) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"größe → 404":     "größe → 404",
		"\x1b[2Ja\rb\x00": `\x1b[2Ja\x0db\x00`,
		"a\nb\tc":         `a\nb c`,
		"\u009b\u202e":    `\x9b\u202e`,
		"\xff":            "\ufffd",
		"  ::error::x":    `  \x3a:error::x`,
		"a ##[error]":     `a ##\x5berror]`,
		"[::1]:443":       "[::1]:443",
	} {
		if got := Plain(text); got != want {
			t.Errorf("Plain(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWrap(t *testing.T) {
	for line, want := range map[string][]string{
		"aa bb cc":         {"aa bb", "cc"},
		"aaaaaaaa b":       {"aaaaaaaa", "b"},
		"a bbbbbbbb":       {"a", "bbbbbbbb"},
		"  aaaaaaaa":       {"  aaaaaaaa"},
		"aaaaa ::error::x": {"aaaaa", `\x3a:error::x`},
	} {
		if diff := cmp.Diff(want, wrap(line, 5)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", line, diff)
		}
	}
}

func TestNoFormatPassesOnControlCharacters(t *testing.T) {
	r := everywhere("\x1b]0;x\x07\u009b\u202e\x00\r\n::error::x\n##[error]")
	live := regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x{9b}\x{202e}]|(?m:^\s*::error)|##\[`)
	for name, text := range map[string]string{
		"cell":     r.Cells[0].Text(),
		"summary":  r.Summary(),
		"markdown": rendered(t, writeMarkdown, r),
		"junit":    rendered(t, writeJUnit, r),
		"html":     rendered(t, writeHTML, r),
	} {
		if at := live.FindStringIndex(text); at != nil {
			t.Errorf("%s holds %q", name, text[max(0, at[0]-40):at[1]])
		}
	}
}
