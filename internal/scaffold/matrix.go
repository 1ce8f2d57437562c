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

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/versions"
)

//go:embed matrix.tmpl
var matrixTemplate string

// matrix infers what the add-ons need and claim, and returns the file's text.
func (s *search) matrix(found []*addon) (string, error) {
	for _, a := range found {
		a.claim()
	}
	var required, others []string
	for _, a := range found {
		s.require(a, found)
		required = append(required, a.Requires...)
		if a.err != nil {
			reason, _, _ := strings.Cut(a.err.Error(), "\n")
			a.Notes = append(a.Notes, "Its documents could not be read, so nothing is inferred from them: "+reason)
		} else if d := a.invalid; d != nil {
			a.Notes = append(a.Notes, fmt.Sprintf("Nothing is inferred from the document at %s:%d, which %s", filepath.Base(d.File), d.Line, d.Problem))
		}
	}
	found = slices.DeleteFunc(found, func(a *addon) bool { return slices.Contains(required, s.relative(a.home)) })
	var claimed versions.Set
	for _, a := range found {
		claimed = claimed.Union(a.Claim)
		s.others = slices.DeleteFunc(s.others, func(path string) bool { return path == a.home })
	}
	for _, path := range s.others {
		others = append(others, s.relative(path))
	}
	t, err := template.New("matrix").Funcs(template.FuncMap{
		"relative": s.relative, "scalar": scalar, "plain": report.Plain, "brief": brief, "versions": openEnded,
	}).Parse(matrixTemplate)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, struct {
		Addons  []*addon
		Others  []string
		Claimed versions.Set
	}{found, others, claimed})
	return text.String(), err
}

var simple = regexp.MustCompile(`^[\w./][\w./:-]*$`)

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
func brief(items []string) string {
	const most = 4
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
