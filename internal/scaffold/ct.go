package scaffold

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// A ctConfig is what a configuration file of chart-testing says about installs.
type ctConfig struct {
	ChartDirs         commaList `json:"chart-dirs"`
	Charts            commaList `json:"charts"`
	ExcludedCharts    commaList `json:"excluded-charts"`
	ExcludeDeprecated bool      `json:"exclude-deprecated"`
	Namespace         string    `json:"namespace"`
	ReleaseName       string    `json:"release-name"`
	Upgrade           bool      `json:"upgrade"`
	Remote            string    `json:"remote"`
	TargetBranch      string    `json:"target-branch"`
	HelmExtraArgs     string    `json:"helm-extra-args"`
	HelmExtraSetArgs  string    `json:"helm-extra-set-args"`

	// path is the file, and project the folder that its paths start from.
	path, project string
	// timeout, set, valuesFiles and unused come from the arguments for Helm.
	timeout                  string
	set, valuesFiles, unused []string
}

// A commaList is a list, which chart-testing also takes as one text with commas.
type commaList []string

func (l *commaList) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return json.Unmarshal(data, (*[]string)(l))
	}
	*l = strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	return nil
}

// findCT reads the first configuration of chart-testing in one of the projects. It returns nil if there is none.
func findCT(projects ...string) (*ctConfig, error) {
	for _, project := range projects {
		for _, name := range []string{"ct-install.y*ml", "ct.y*ml", ".ct.y*ml"} {
			// chart-testing looks in the first two. Workflows name the others with --config.
			for _, dir := range []string{".", ".ct", ".github", ".github/*", ".ci", "ci", "charts"} {
				if paths, _ := filepath.Glob(filepath.Join(spec.QuoteGlob(project), dir, name)); paths != nil {
					return readCT(paths[0], project)
				}
			}
		}
	}
	return nil, nil
}

func readCT(path, project string) (*ctConfig, error) {
	c := &ctConfig{path: path, project: project}
	data, err := os.ReadFile(path)
	if err == nil {
		err = yaml.Unmarshal(data, c)
	}
	if err == nil {
		err = c.parseHelmArgs()
	}
	if err != nil {
		return nil, fmt.Errorf("%s, the configuration of chart-testing: %w", path, err)
	}
	return c, nil
}

func (c *ctConfig) parseHelmArgs() error {
	flags := pflag.NewFlagSet("helm", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	timeout := flags.Duration("timeout", 0, "")
	flags.StringArrayVar(&c.set, "set", nil, "")
	flags.StringSliceVarP(&c.valuesFiles, "values", "f", nil, "")
	args := strings.Fields(c.HelmExtraArgs + " " + c.HelmExtraSetArgs)
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		if strings.HasPrefix(name, "-") && !slices.Contains([]string{"--timeout", "--set", "--values", "-f", "--wait", "--debug"}, name) {
			c.unused = append(c.unused, name)
		}
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *timeout > 0 {
		c.timeout = timeout.String()
	}
	return install.CheckValues(spec.Release{Set: c.set})
}

// charts returns the folders of the charts that chart-testing would look at, excluded ones too.
func (c *ctConfig) charts() (paths []string) {
	paths = lists.Map(c.Charts, func(chart string) string { return filepath.Join(c.project, chart) })
	dirs := c.ChartDirs
	if dirs == nil {
		dirs = []string{"charts"}
	}
	for _, dir := range dirs {
		if c.Charts == nil {
			below, _ := filepath.Glob(filepath.Join(spec.QuoteGlob(filepath.Join(c.project, dir)), "*"))
			paths = append(append(paths, filepath.Join(c.project, dir)), below...)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !spec.Holds(path, "Chart.yaml") })
}

func (c *ctConfig) excludes(chart chart) bool {
	return slices.Contains(c.ExcludedCharts, filepath.Base(chart.path)) || c.ExcludeDeprecated && chart.Deprecated
}

// settings returns the add-on keys that install a chart as chart-testing does.
func (c *ctConfig) settings() []string {
	lines := []string{"wait: true"}
	for _, pair := range [][2]string{{"timeout", c.timeout}, {"namespace", c.Namespace}, {"releaseName", c.ReleaseName}} {
		if pair[1] != "" {
			lines = append(lines, pair[0]+": "+scalar(pair[1]))
		}
	}
	if c.valuesFiles != nil {
		lines = append(lines, "valuesFiles: ["+strings.Join(c.valuesFiles, ", ")+"]")
	}
	if c.Upgrade {
		lines = append(lines, "upgradeFrom: previous")
	}
	return lines
}

// base is the revision that chart-testing compares with.
func (c *ctConfig) base() string {
	return cmp.Or(c.Remote, "origin") + "/" + cmp.Or(c.TargetBranch, "main")
}
