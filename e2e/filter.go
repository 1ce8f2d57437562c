package e2e

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

func specText(c spec.Cell) string {
	return report.Plain(c.Addon + " on " + c.Kubernetes.String() + ": " + c.Key().Column())
}

// operators are the characters that Ginkgo keeps for its filters, and refuses in a label.
var operators = regexp.MustCompile(`[&|!,()/]`)

func specLabels(c spec.Cell) ginkgo.Labels {
	addon, variant, _ := strings.Cut(c.Addon, "/")
	labels := ginkgo.Labels{
		"seatrial", "addon:" + addon, "variant:" + cmp.Or(variant, "default"),
		"k8s:" + c.Kubernetes.String(), "scenario:" + c.Scenario.Name,
	}
	if installer := c.Key().Installer; installer != "" {
		labels = append(labels, "installer:"+installer)
	}
	for i, label := range labels {
		labels[i] = operators.ReplaceAllString(label, "-")
	}
	return labels
}

// filter tells ahead which specs Ginkgo will run, which it reveals only one spec at a time.
// Its other filters, such as --focus-file and FIt, take all of a container's cells or none.
func filter(suite ginkgo.Report, container string) (func(spec.Cell) bool, error) {
	config := suite.SuiteConfig
	labelled, err := types.ParseLabelFilter(config.LabelFilter)
	if err != nil {
		return nil, err
	}
	focus, err := regexp.Compile(strings.Join(config.FocusStrings, "|"))
	if err != nil {
		return nil, err
	}
	skip, err := regexp.Compile(strings.Join(config.SkipStrings, "|"))
	if err != nil {
		return nil, err
	}
	prefix := suite.SuiteDescription + " "
	if container != "" {
		prefix += container + " "
	}
	return func(c spec.Cell) bool {
		text := prefix + specText(c)
		skipped := skip.String() != "" && skip.MatchString(text)
		return !skipped && focus.MatchString(text) && labelled(append(specLabels(c), suite.SuiteLabels...))
	}, nil
}
