package scaffold

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

//go:embed matrix.tmpl
var matrixTemplate string

// matrix infers what the add-ons need and claim, and returns the file's text.
func (s *search) matrix(found []*addon) (string, error) {
	for _, a := range found {
		a.claim()
	}
	for _, a := range found {
		s.inferRequires(a, found)
		s.findSamples(a, found)
		a.noteUnread()
	}
	// A chart of another's CRDs is tested as its prerequisite.
	listed := slices.DeleteFunc(slices.Clone(found), func(a *addon) bool { return slices.ContainsFunc(found, a.holdsCRDsOf) })
	var claimed versions.Set
	for _, a := range listed {
		claimed = claimed.Union(a.Claim)
		s.others = slices.DeleteFunc(s.others, func(path string) bool { return path == a.home })
	}
	bootable := slices.DeleteFunc(slices.Clone(claimed), func(r versions.Kubernetes) bool { return r.NeedsCgroupV1 })
	hasVariants := slices.ContainsFunc(listed, func(a *addon) bool { return a.HasCIValues })
	t, err := template.New("matrix").Funcs(template.FuncMap{
		"relative": s.relative, "scalar": scalar, "plain": report.Plain, "versions": openEnded, "ciValues": s.ciPattern,
	}).Parse(matrixTemplate)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, struct {
		Addons []*addon
		Notes  []string
		// Claimed is what any add-on claims, and Bootable the part of it that a host with cgroup v2 can run.
		Claimed, Bootable versions.Set
		HasVariants       bool
		// Terse leaves out the advice that would be repeated for each of many add-ons.
		Terse bool
	}{listed, s.notes(), claimed, bootable, hasVariants, len(listed) > 6})
	return text.String(), err
}

// noteUnread says what nothing could be inferred from.
func (a *addon) noteUnread() {
	switch d := a.invalid; {
	case a.err != nil:
		lines := strings.FieldsFunc(a.err.Error(), func(r rune) bool { return r == '\n' })
		lines[0] = "Its documents could not be read, so nothing is inferred from them: " + lines[0]
		a.Notes = append(a.Notes, lines...)
	case d != nil:
		place := fmt.Sprintf("%s:%d", filepath.Base(d.File), d.Line)
		var secrets redact.Redactor
		install.Render{Documents: []install.Document{*d}}.Register(&secrets)
		a.Notes = append(a.Notes, fmt.Sprintf("Nothing is inferred from the document at %s, which %s", place, secrets.Text(d.Problem)))
	}
}

// notes returns the comments at the top of the matrix.
func (s *search) notes() (notes []string) {
	add := func(text string, items []string) {
		if len(items) > 0 {
			notes = append(notes, text+": "+brief(items))
		}
	}
	relative := func(paths []string) (written []string) {
		for _, path := range paths {
			written = append(written, s.relative(path))
		}
		return written
	}
	add("Also found, and not listed", relative(s.others))
	if s.ct != nil {
		notes = append(notes, fmt.Sprintf("The settings are those of %s. To test only what has changed: seatrial run --changed-since %s",
			s.relative(s.ct.path), s.ct.base()))
		add("Excluded there", relative(s.excluded))
		add("Arguments for Helm that were not taken over", s.ct.unused)
	}
	return notes
}

func (s *search) ciPattern(chart string) string {
	return scalar(spec.QuoteGlob(s.relative(chart)) + "/" + ciValues)
}

var simple = regexp.MustCompile(`^[\w./][\w./:*-]*$`)

// scalar quotes text where YAML would read it as something else, in a list on one line too.
func scalar(text string) string {
	if written, err := yaml.Marshal(text); err == nil && simple.MatchString(text) {
		return strings.TrimSpace(string(written))
	}
	return strconv.Quote(text)
}

// openEnded writes a range that reaches the newest release so that it also takes the next.
func openEnded(set versions.Set) string {
	if start, ok := strings.CutSuffix(set.String(), "-"+versions.Latest().String()); ok {
		return start + "-latest"
	}
	return set.String()
}

// brief lists the first few of many.
func brief(items []string) string { return lists.Brief(items, 4) }
