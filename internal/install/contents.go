package install

import (
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/seatrial/seatrial/internal/rescue"
)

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
