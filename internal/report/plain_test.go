package report

import (
	"encoding/xml"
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
		"\u200b::a::":     `\u200b::a::`,
		"\u00a0::a::":     "\u00a0" + `\x3a:a::`,
		"###[a]##vso[b]":  `###\x5ba]##vso\x5bb]`,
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

// outputs has all that is drawn from r but report.json, by name.
func outputs(t testing.TB, r Report) map[string]string {
	t.Helper()
	all := map[string]string{"summary": r.Summary(), "annotations": rendered(t, annotate, r)}
	for _, file := range files[1:] {
		all[file.name] = rendered(t, file.render, r)
	}
	return all
}

func annotate(w io.Writer, r Report) error { return GitHub(r, ".", w, "") }

func FuzzTextIsNeverActedOn(f *testing.F) {
	for _, seed := range []string{
		"\x1b]0;x\x07\u009b\u202e\x00\r\n::error::x\n##[error]", "::add-mask::x", " \t::x::", ":", "##", "[x]", "a\r::x::",
		"\u0085::x::\u2028::x::", strings.Repeat("a ", 60) + "::x:: " + strings.Repeat("b", 99), "%0A::x::", "\xff\ufffe]]>",
	} {
		f.Add(seed)
	}
	live := regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x7f-\x9f\p{Cf}\x{2028}]|(?m:^[\s\pZ]*::)|##\[`)
	own := regexp.MustCompile(`(?m)^::(error|warning|notice) (file=[^:,\n]*,line=1,)?title=[^:,\n]*::`)
	f.Fuzz(func(t *testing.T, text string) {
		r := everywhere(text)
		all := outputs(t, r)
		all["annotations"] = own.ReplaceAllString(all["annotations"], "command ")
		if lines := strings.Count(all["annotations"], "\n"); lines != len(annotations(r)) {
			t.Errorf("%d lines for %d annotations", lines, len(annotations(r)))
		}
		if err := xml.Unmarshal([]byte(all["junit.xml"]), new(junitSuites)); err != nil {
			t.Error(err)
		}
		for _, c := range r.Cells {
			all["cells"] += c.Text()
		}
		for name, text := range all {
			if at := live.FindStringIndex(text); at != nil {
				t.Errorf("%s holds %q", name, text[max(0, at[0]-40):at[1]])
			}
		}
	})
}
