package spec

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	sigsyaml "sigs.k8s.io/yaml"
)

// TestVersion1FilesKeepTheirCells has no -update: each golden file was written by the release that it is named after.
func TestVersion1FilesKeepTheirCells(t *testing.T) {
	for _, release := range []string{"version1", "d01452e"} {
		t.Run(release, func(t *testing.T) { keepTheirCells(t, "testdata/"+release) })
	}
}

func keepTheirCells(t *testing.T, stored string) {
	archive, err := txtar.ParseFile(stored + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile(stored + ".golden.yaml")
	if err != nil {
		t.Fatal(err)
	}
	given := files{}
	for _, f := range archive.Files {
		given[f.Name] = string(f.Data)
	}
	dir := project(t, given)
	var cells []values
	for _, profile := range []string{"", "quick"} {
		for _, c := range mustPlan(t, Selection{Profile: profile}) {
			cells = append(cells, asVersion1(c))
		}
	}
	text, err := json.Marshal(cells)
	if err != nil {
		t.Fatal(err)
	}
	var plain any
	if err := json.Unmarshal(text, &plain); err != nil {
		t.Fatal(err)
	}
	got, err := sigsyaml.Marshal(withoutZeros(plain))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "cells", strings.ReplaceAll(string(got), dir, "."), string(want))
}

// asVersion1 gives what a cell takes from the user's files. A built-in scenario may change, so it counts by its name.
func asVersion1(c Cell) values {
	named := c.Key().installers()
	// Which installer is the default may change.
	for _, releases := range [][]Release{c.Releases, c.Requires} {
		for i := range releases {
			releases[i].Installer = ""
		}
	}
	v := values{
		"Addon": c.Addon, "Kubernetes": c.Kubernetes.String(), "Scenario": c.Scenario.Name, "Shape": c.Shape,
		"NotApplicable": c.NotApplicable, "Requires": c.Requires, "Images": c.Images, "Intercepts": c.Intercepts,
		"Allow": c.Allow, "Known": c.Known, "Claimed": c.Claimed, "Selector": c.Selector,
		"Current": c.Current(), "Older": c.Older(), "From": c.From, "Installer": named,
	}
	if len(c.Releases) > 2 {
		v["Releases"] = c.Releases
	}
	if c.Scenario.Path != "" {
		scenario := *c.Scenario
		scenario.Kubernetes = nil
		v["Scenario"], v["ScenarioKubernetes"] = scenario, c.Scenario.Kubernetes.String()
	}
	return v
}

// withoutZeros drops the fields that are not set, and with them those that later releases have added.
func withoutZeros(value any) any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			withoutZeros(item)
		}
	case values:
		maps.DeleteFunc(value, func(key string, field any) bool {
			return field == nil || key != "Values" && reflect.ValueOf(withoutZeros(field)).IsZero()
		})
	}
	return value
}
