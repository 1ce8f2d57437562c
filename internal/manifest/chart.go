package manifest

import (
	"path/filepath"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"
)

// A Chart is what can be read of a Chart.yaml. One that is broken is no error here: the install reports it, in Helm's words.
type Chart struct {
	Name, Version, Type, KubeVersion string
	Deprecated                       bool
	Dependencies                     []struct{ Name, Alias, Repository string }
}

// ReadChart reads the chart in a folder, or returns the zero Chart.
func ReadChart(dir string) Chart {
	chart, _ := readText(filepath.Join(dir, "Chart.yaml"))
	requirements, _ := readText(filepath.Join(dir, "requirements.yaml")) // where a chart of apiVersion v1 lists its dependencies
	return ParseChart(chart, requirements)
}

// ParseChart reads the texts of a chart's files, each over the ones before.
func ParseChart(texts ...string) (c Chart) {
	for _, text := range texts {
		_ = yaml.Unmarshal([]byte(text), &c)
	}
	return c
}

// Semver is nil for a nil Chart, and for one with no valid version.
func (c *Chart) Semver() *semver.Version {
	if c == nil {
		return nil
	}
	version, _ := semver.NewVersion(c.Version)
	return version
}
