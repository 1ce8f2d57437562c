package spec

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/seatrial/seatrial/internal/manifest"
)

var (
	kustomizationFiles = konfig.RecognizedKustomizationFileNames()
	pathPattern        = regexp.MustCompile(`^\.{1,2}(/|$)|^/|(?i)\.(ya?ml|json|tgz|tar\.gz)$`)
	chartArchive       = regexp.MustCompile(`\.(tgz|tar\.gz)([?#].*)?$`)
	// notInName matches what to drop from an address or a path to leave a name.
	notInName = regexp.MustCompile(`(?i)((-v?\d+\.\d+.*)?\.(tgz|tar\.gz)|\.(ya?ml|json)|[:@].*)$`)
	notAName  = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
)

func isURL(text string) bool { return strings.Contains(text, "://") }

// isPath tells a path from a name, where either can stand.
func isPath(text string) bool { return pathPattern.MatchString(text) }

// Holds reports whether dir has one of the files.
func Holds(dir string, files ...string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return exists(filepath.Join(dir, file)) })
}

// classify tells from paths and addresses whether they are a chart, a kustomization or manifests.
func classify(words []word) (sources, error) {
	var found sources
	var errs problems
	for _, w := range words {
		s := source{w.position, Source{URL: w.text}}
		if !isURL(w.text) {
			path, err := w.locate(w.text)
			if errs.add(err) {
				continue
			}
			if base := filepath.Base(path); base == "Chart.yaml" || slices.Contains(kustomizationFiles, base) {
				path = filepath.Dir(path)
			}
			s.Source = Source{Path: path}
		}
		errs.add(s.check(w.position))
		switch {
		case strings.HasPrefix(s.URL, "oci://"), chartArchive.MatchString(w.text), s.Path != "" && Holds(s.Path, "Chart.yaml"):
			found.Chart = &s
		case s.Path != "" && Holds(s.Path, kustomizationFiles...):
			found.Kustomize = &s
		default:
			found.Manifests = append(found.Manifests, s)
			continue
		}
		if len(words) > 1 {
			errs.add(w.errorf("%s is a chart or a kustomization, and must be the only source; "+
				"in a matrix, the others can go under requires", w.text))
		}
	}
	return found, errs.err()
}

// name returns the name of an add-on that has none but its source: the chart's, or the last source's base name.
func (s sources) name() string {
	if s.Command != nil {
		return nameOf(s.Command.Install.Args[0])
	}
	list := s.list()
	last := list[len(list)-1]
	if s.Chart != nil && last.Path != "" {
		if chart := manifest.ReadChart(last.Path); namePattern.MatchString(chart.Name) {
			return chart.Name
		}
	}
	address, _, _ := strings.Cut(last.URL, "?")
	return nameOf(cmp.Or(last.Chart, last.Path, address, last.Git))
}

// nameOf makes a name of the last element of a path or an address.
func nameOf(path string) string {
	base := notInName.ReplaceAllString(filepath.Base(path), "")
	return cmp.Or(strings.Trim(notAName.ReplaceAllString(base, "-"), "._-"), "unnamed")
}
