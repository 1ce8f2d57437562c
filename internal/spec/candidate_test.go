package spec

import (
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/versions"
)

func TestAReleaseAfterTheTable(t *testing.T) {
	latest, next := versions.Latest().String(), versions.Of(versions.Latest().Minor+2).String()
	project(t, files{"new.yaml": "kubernetes: 1.25+\n" + scenarioYAML, "matrix.yaml": `
kubernetes: ` + latest + `+
scenarios: ./new.yaml
addons:
  absent: {chart: chart}
  closed: {chart: chart, kubernetes: 1.30-` + latest + `}
  open:
    chart: chart
    kubernetes: 1.30-latest
    known: {cause: crashloop, kubernetes: 1.34+, why: open}
    overrides: {when: {kubernetes: 1.34+}, values: {new: true}}
profiles:
  top: {kubernetes: latest}
  single: {include: {kubernetes: latest}}
`})
	cells := mustPlan(t, Selection{Kubernetes: next + ".0-rc.1"})
	equal(t, "release", cells[0].Kubernetes.Version, "v"+next+".0-rc.1")
	equal(t, "to run it again", Selection{}.Only(cells[0]).Kubernetes, "v"+next+".0-rc.1")
	equal(t, "reasons", []string{cells[0].NotApplicable, cells[1].NotApplicable, cells[2].NotApplicable},
		[]string{"", "closed claims Kubernetes 1.30-" + latest + "; add " + latest + "+ to its kubernetes to run this", ""})
	equal(t, "values", cells[2].Current().Values, values{"new": true})
	equal(t, "known", len(cells[2].Known), 1)

	for _, s := range []Selection{{}, {Kubernetes: "1.30+"}, {Kubernetes: "latest"}, {Profile: "top"}, {Profile: "single"}, {Profile: "release"}} {
		if got := listed(mustPlan(t, s)); strings.Contains(got, next) || !strings.Contains(got, latest) {
			t.Errorf("%+v plans %s", s, got)
		}
	}
}
