package install

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/source"
)

// openChart reads Chart.yaml, and fetches the chart's dependencies.
func (p *Package) openChart(ctx context.Context, fetcher *source.Fetcher) error {
	path := p.Sources[0].Path
	c, err := loadChart(path)
	if err != nil {
		return nil //nolint:nilerr // the installer meets the error too, and the cell reports it as a finding
	}
	p.chartName = c.Name()
	p.kubeVersion = c.Metadata.KubeVersion
	p.defaults = defaultsOf(c)
	if kind := c.Metadata.Type; kind != "" && kind != "application" {
		p.broken = fmt.Errorf("%s charts are not installable: see the type in Chart.yaml", kind)
		return nil
	}
	if info, _ := os.Stat(path); info == nil || !info.IsDir() {
		p.broken = checkArchived(c)
		return nil
	}
	err = p.buildDependencies(ctx, fetcher, c, path)
	for _, d := range p.dependencies {
		if sub, err := loadChart(d.path); err == nil {
			p.defaults = append(p.defaults, defaultsOf(sub)...)
		}
	}
	if refusal, isDefect := errors.AsType[*Error](err); isDefect {
		p.broken = refusal
		return nil
	}
	return err
}

func loadChart(path string) (*chart.Chart, error) {
	return rescue.Value(func() (*chart.Chart, error) { return loader.Load(path) })
}

// A helmChart is the type of a chart in one version of Helm.
type helmChart[Chart any] interface {
	Name() string
	Dependencies() []Chart
	SetDependencies(...Chart)
}

// LoadChart loads the package's chart and the dependencies that were fetched for it, with one Helm version's loader.
// Each call loads it anew, because Helm changes the chart that it is given.
func LoadChart[Chart helmChart[Chart]](p *Package, load func(path string) (Chart, error)) (Chart, error) {
	top, err := load(p.Sources[0].Path)
	if err != nil {
		return top, err
	}
	subcharts := slices.DeleteFunc(slices.Clone(top.Dependencies()), func(held Chart) bool {
		return slices.ContainsFunc(p.dependencies, func(d dependency) bool { return d.name == held.Name() })
	})
	for _, d := range p.dependencies {
		sub, err := load(d.path)
		if err != nil {
			return top, err
		}
		subcharts = append(subcharts, sub)
	}
	top.SetDependencies(subcharts...)
	return top, nil
}

// Contents are the files of a chart, for those who read it without rendering it.
type Contents struct {
	// Templates has those of the subcharts too, below "charts/NAME/". Files are the chart's other files, but not its manual.
	Templates map[string]string
	Files     []string
	// Values is the text of values.yaml, and Defaults what Helm reads in it.
	Values   []byte
	Defaults map[string]any
	Schema   []byte
	// Subcharts are the dependencies' names and aliases, and Conditions the values that turn them on.
	Subcharts, Conditions []string
}

// Contents loads a package that is a chart.
func (p *Package) Contents() (Contents, error) {
	c, err := rescue.Value(func() (*chart.Chart, error) { return LoadChart(p, loader.Load) })
	if err != nil {
		return Contents{}, err
	}
	contents := Contents{Templates: templatesOf(c, ""), Defaults: c.Values, Schema: c.Schema}
	for _, f := range c.Files {
		isManual := path.Dir(f.Name) == "." && (path.Ext(f.Name) == ".md" || strings.HasPrefix(f.Name, "README"))
		if !p.Sources[0].InReport(f.Name) && !isManual {
			contents.Files = append(contents.Files, string(f.Data))
		}
	}
	if i := slices.IndexFunc(c.Raw, func(f *chart.File) bool { return f.Name == chartutil.ValuesfileName }); i >= 0 {
		contents.Values = c.Raw[i].Data
	}
	for _, sub := range c.Dependencies() {
		contents.Subcharts = append(contents.Subcharts, sub.Name())
	}
	for _, d := range c.Metadata.Dependencies {
		contents.Subcharts = append(contents.Subcharts, d.Name, d.Alias)
		contents.Conditions = append(contents.Conditions, strings.Fields(strings.ReplaceAll(d.Condition, ",", " "))...)
	}
	return contents, nil
}

func templatesOf(c *chart.Chart, prefix string) map[string]string {
	templates := map[string]string{}
	for _, f := range c.Templates {
		templates[prefix+f.Name] = string(f.Data)
	}
	for _, sub := range c.Dependencies() {
		maps.Copy(templates, templatesOf(sub, prefix+"charts/"+sub.Name()+"/"))
	}
	return templates
}
