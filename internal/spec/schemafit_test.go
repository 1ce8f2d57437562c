package spec

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	sigsyaml "sigs.k8s.io/yaml"
)

func TestSchemasAgreeWithTheDecoder(t *testing.T) {
	good := map[string][]string{
		"matrix":   {profilesYAML},
		"addon":    {definitionYAML, "{x-a: 1, use: a, version: 1.10, upgradeFrom: {git: g}, smoke: a.yaml, variants: {a: }}"},
		"scenario": {scenarioYAML, "steps: [{install: }, {expect: [ready]}, {apply: a.yaml}]"},
	}
	bad := map[string][]string{
		"matrix":   {"profiles: {}", "addons: {a: {chrat: a}}"},
		"addon":    {"apply: sever", "timeout: 90", "allow: [{cause: leftover}]", "known: {cause: crashlop, why: a}"},
		"scenario": {"steps: [instal]", "steps: [{inject: fire}]", "steps: [{expect: redy}]"},
	}
	for _, example := range examplePattern.FindAllStringSubmatch(readPage(t, "guide.md"), -1) {
		if example[1] == "matrix.yaml" {
			good["matrix"] = append(good["matrix"], example[2])
		}
	}
	for _, kind := range list("matrix addon scenario") {
		paths, err := filepath.Glob("../../" + kind + "s/*.yaml")
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			good[kind] = append(good[kind], string(text))
		}
		compiled, err := jsonschema.NewCompiler().Compile("../../schemas/" + kind + ".json")
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range append(good[kind], bad[kind]...) {
			var document any
			if err := sigsyaml.Unmarshal([]byte(text), &document); err != nil {
				t.Fatal(err)
			}
			if err := compiled.Validate(document); (err == nil) != (i < len(good[kind])) {
				t.Errorf("the %s schema says %v of\n%s", kind, err, text)
			}
		}
	}
}
