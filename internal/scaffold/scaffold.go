// Package scaffold writes a first matrix for the chart, kustomization or manifests that it finds.
package scaffold

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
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
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// A Matrix is the text of a first matrix, and the defects that were seen while it was made.
type Matrix struct {
	Text     string
	Warnings []string
}

// Write looks at and below path, and writes a matrix to file, which must not exist.
// The fetcher gets the dependencies that a chart does not hold.
func Write(ctx context.Context, fetcher *source.Fetcher, path, file string) (m Matrix, err error) {
	if _, err := os.Lstat(file); err == nil {
		return m, errExists(file)
	}
	if strings.Contains(path, "://") {
		return m, fmt.Errorf("%s is an address, and init reads a file or folder; 'seatrial run' takes an address with no matrix", path)
	}
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return m, err
	}
	root, err := filepath.Abs(path)
	if err != nil {
		return m, err
	}
	s := &search{fetcher: fetcher, matrixDir: dir, root: root, absolute: filepath.IsAbs(path)}
	addons, err := s.find(ctx)
	if err != nil {
		return m, err
	}
	m.Text, err = s.matrix(addons)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return m, err
	}
	for _, a := range addons {
		if a.Warning != "" {
			m.Warnings = append(m.Warnings, a.Name+": "+a.Warning)
		}
	}
	return m, create(file, m.Text)
}

func errExists(file string) error {
	return fmt.Errorf("%s exists, and is left as it is: remove it to start again, or name another file with -f", file)
}

func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return errExists(path)
	} else if err != nil {
		return fmt.Errorf("%w; run init in a folder that you can write to, or name a file there with -f", err)
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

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
		"relative": s.relative, "scalar": scalar, "plain": report.Plain, "versions": openEnded, "ciValues": s.ciPattern, "flow": flow,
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
	add("Also found, and not listed", lists.Map(s.others, s.relative))
	if s.ct != nil {
		notes = append(notes, fmt.Sprintf("The settings are those of %s. To test only what has changed: seatrial run --changed-since %s",
			s.relative(s.ct.path), s.ct.base()))
		add("Excluded there", lists.Map(s.excluded, s.relative))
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
