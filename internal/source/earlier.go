package source

import (
	"errors"
	"maps"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
)

// LacksVersion reports whether a fetch failed because the repository has the chart, and no version of it that matches.
func LacksVersion(err error) bool { return errors.Is(err, ErrNoVersion) }

// TemplatesDiffer reports whether two charts can be read, and have different templates or CRDs.
// It leaves out their metadata and values, into which a release job writes versions.
func TemplatesDiffer(first, second string) bool {
	a := templatesOf(first)
	b := templatesOf(second)
	return a != nil && b != nil && !maps.Equal(a, b)
}

func templatesOf(path string) map[string]string {
	chart, err := loader.Load(path)
	if err != nil {
		return nil
	}
	texts := map[string]string{}
	for _, file := range chart.Raw {
		if strings.HasPrefix(file.Name, "templates/") || strings.HasPrefix(file.Name, "crds/") {
			texts[file.Name] = strings.ReplaceAll(string(file.Data), "\r\n", "\n")
		}
	}
	return texts
}
