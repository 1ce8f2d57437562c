package spec

import "testing"

func TestMergeValues(t *testing.T) {
	base := values{"map": values{"a": 1, "b": 2}, "list": []any{1, 2}, "gone": 1, "scalar": 1, "kept": []any{values{"k": 1}}}
	over := values{"map": values{"b": 3}, "list": []any{3}, "gone": nil, "scalar": values{"now": "map"}}
	merged := MergeValues(base, over)
	equal(t, "merged", merged, values{
		"map": values{"a": 1, "b": 3}, "list": []any{3}, "gone": nil, "scalar": values{"now": "map"}, "kept": []any{values{"k": 1}},
	})
	clear(merged["kept"].([]any)[0].(values))
	clear(merged["scalar"].(values))
	equal[any](t, "base", base["kept"], []any{values{"k": 1}})
	equal[any](t, "over", over["scalar"], values{"now": "map"})
}

func TestInlineValuesMeanWhatAFileWould(t *testing.T) {
	for text, want := range map[string]any{
		"yes": true, `"yes"`: "yes", "off": false, "1.30": 1.3, `"1.30"`: "1.30", "010": 8.0, "0x10": 16.0, "1e3": 1000.0,
		"2024-01-02": "2024-01-02", "12:30": "12:30", "~": nil, `""`: "", "!!str 1": "1",
		"{1: a, b: }": values{"1": "a", "b": nil}, "{a: 1, a: 2}": values{"a": 2.0}, "[n, a b]": []any{false, "a b"},
	} {
		project(t, files{
			"values.yaml": "v: " + text,
			"matrix.yaml": "addons:\n  inline: {chart: chart, values: {v: " + text + "}}\n  file: {chart: chart, valuesFiles: values.yaml}",
		})
		for _, addon := range list("inline file") {
			equal(t, addon+" "+text, planOne(t, addon, "1.30", "install").Current().Values, values{"v": want})
		}
	}
}

func TestObjectsHaveJSONTypes(t *testing.T) {
	project(t, files{"matrix.yaml": "addons: {a: {chart: chart, smoke: [{apiVersion: v1, kind: K, spec: {i: 2, f: 0.5, b: yes, mode: 0644}}]}}"})
	equal(t, "objects", planOne(t, "a", "1.30", "install").Current().Smoke.Objects, []Object{
		{"apiVersion": "v1", "kind": "K", "spec": values{"i": int64(2), "f": 0.5, "b": true, "mode": int64(420)}},
	})
}
