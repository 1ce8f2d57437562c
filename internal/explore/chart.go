package explore

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/explore/reads"
	"github.com/seatrial/seatrial/internal/explore/search"
	"github.com/seatrial/seatrial/internal/explore/setting"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/spec"
)

// readChart learns all that can be known of a chart without rendering it.
func readChart(pkg *install.Package) (chart setting.Chart, file search.ValuesFile, err error) {
	contents, err := pkg.Contents()
	if err != nil {
		return chart, file, err
	}
	chart = setting.Chart{Defaults: contents.Defaults, Schema: contents.Schema}
	if chart.Given, err = install.Values(pkg.Release); err != nil {
		return chart, file, err
	}
	for _, condition := range contents.Conditions {
		chart.Conditions = append(chart.Conditions, strings.Split(condition, "."))
	}
	chart.Uses, err = reads.Analyse(contents.Templates, slices.Concat(contents.Files, texts(chart.Defaults), texts(chart.Given)))
	return chart, search.ValuesFile{Values: contents.Values, Subcharts: contents.Subcharts}, err
}

// olderCharts reads the releases that a cell installs before the one under test. If one is broken, the cell of the defaults says how.
func (e *exploration) olderCharts(ctx context.Context, cell spec.Cell) (charts []setting.Chart, readable bool) {
	for _, release := range cell.Releases[:len(cell.Releases)-1] {
		pkg, err := e.session.Package(ctx, release)
		if err != nil || release.Chart == nil {
			return nil, false
		}
		chart, _, err := readChart(pkg)
		if err != nil {
			return nil, false
		}
		charts = append(charts, chart)
	}
	return charts, true
}

// texts lists the strings in a JSON value, keys included.
func texts(value any) (all []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			all = append(all, texts(item)...)
		}
	case map[string]any:
		for key, below := range value {
			all = append(append(all, key), texts(below)...)
		}
		slices.Sort(all)
	}
	return all
}

// with adds values to a release in the same way as the command that repeats its cell: Helm's types differ between the two ways.
func with(release spec.Release, values setting.Values) spec.Release {
	if set, ok := values.Set(); ok {
		release.Set = slices.Concat(release.Set, set)
		return release
	}
	var read map[string]any
	_ = yaml.Unmarshal(valuesFile(values), &read) // It was written by the same library.
	release.Values = spec.MergeValues(release.Values, read)
	return release
}

func valuesFile(values setting.Values) []byte {
	text, _ := yaml.Marshal(values.Tree()) // They are JSON values.
	return text
}

// arguments spells values for a command line. What --set cannot express goes into a file in dir.
func arguments(values setting.Values, dir string) (string, error) {
	if set, ok := values.Set(); ok {
		return shellescape.QuoteCommand([]string{"--set", strings.Join(set, ",")}), nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	path := filepath.Join(dir, "setting.yaml")
	return shellescape.QuoteCommand([]string{"--values", path}), os.WriteFile(path, valuesFile(values), 0o644)
}
