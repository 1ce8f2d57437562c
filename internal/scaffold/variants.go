package scaffold

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/spec"
)

// ciValues matches the values files with which chart-testing installs a chart.
const ciValues = "ci/*-values.yaml"

// addVariants renders the chart with each of its files for chart-testing, to learn what that variant needs.
func (a *addon) addVariants() {
	paths, _ := filepath.Glob(filepath.Join(spec.QuoteGlob(a.home), ciValues))
	a.HasCIValues = paths != nil
	if a.pkg == nil {
		return
	}
	defer func() { a.pkg.Release.Values = nil }()
	for _, path := range paths {
		v := &addon{Name: spec.VariantName(path), Key: a.Key, pkg: a.pkg, documentsOn: a.documentsOn}
		a.pkg.Release.Values = nil
		data, err := os.ReadFile(path)
		if err != nil || yaml.Unmarshal(data, &a.pkg.Release.Values) != nil {
			continue // The plan names the mistake.
		}
		if v.documents, v.err = v.render(a.Claim[len(a.Claim)-1]); v.err == nil {
			a.Variants = append(a.Variants, v)
		}
	}
	a.VariantsOnly = a.err != nil && a.Variants != nil
}

// requireForVariants keeps the variants that need more than the add-on does, and fills in their prerequisites.
func (s *search) requireForVariants(a *addon, others []*addon) {
	own := a.foreign()
	a.Variants = slices.DeleteFunc(a.Variants, func(v *addon) bool {
		// A variant's requires replace the add-on's.
		v.Requires = slices.Clone(a.Requires)
		needs := v.foreign()
		maps.DeleteFunc(needs, func(group, _ string) bool { return own[group] != "" || a.provides(group) })
		s.requireGroups(v, needs, others)
		if len(v.Requires) == len(a.Requires) {
			v.Requires = nil
		}
		return v.Requires == nil && v.Notes == nil
	})
}
