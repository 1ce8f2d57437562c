package reads

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func analyse(t *testing.T, template string, texts ...string) Uses {
	t.Helper()
	uses, err := Analyse(map[string]string{
		"templates/all.yaml":          template,
		"templates/other.yaml":        "kind: ConfigMap",
		"charts/lib/templates/_a.tpl": `{{ define "lib.x" }}{{ .Values.a.x }}{{ end }}`,
		"charts/lib/templates/b.yaml": `{{ .Values.b }}`,
	}, texts)
	if err != nil {
		t.Fatal(err)
	}
	return uses
}

func TestWhatTemplatesCanRead(t *testing.T) {
	const all = "a.x a.y b"
	for template, want := range map[string]string{
		`{{ .Values.a.x }} {{/* .Values.b */}} .Values.a.y`:                        "a.x",
		`{{ if .Values.off }}{{ .Values.b }}{{ end }}`:                             "b",
		`{{ with .Values.a }}{{ .y }}{{ else }}{{ .Values.b }}{{ end }}`:           "a.y b",
		`{{ $a := .Values.a }}{{ range until 2 }}{{ $a.x }}{{ end }}`:              "a.x",
		`{{ $v := dict }}{{ if 1 }}{{ $v = .Values.a }}{{ end }}{{ $v.y }}`:        "a.y",
		`{{ $v := 0 }}{{ range until 2 }}{{ $v.y }}{{ $v = $.Values.a }}{{ end }}`: "a.y",
		`{{ toYaml .Values.a }}`:                                                   "a.x a.y",
		`{{ range $k, $v := .Values.a }}{{ $k }}{{ end }}`:                         "a.x a.y",
		`{{ index .Values "a" "x" }}`:                                              "a.x",
		`{{ index .Values.a .Values.b }}`:                                          all,
		`{{ index .Values .Chart.Name }}`:                                          all,
		`{{ range list "a" "c" }}{{ (index $.Values .).x }}{{ end }}`:              "a.x",
		`{{ dig "a" "y" "" .Values.AsMap }}`:                                       all,
		`{{ (.Values.a | default dict).x }}`:                                       "a.x",
		`{{ $m := dict }}{{ $_ := merge $m .Values.a }}{{ $m.x }}`:                 "a.x a.y",
		`{{ $m := dict }}{{ $_ := set $m "k" .Values.a }}{{ $m.k.x }}`:             "a.x a.y",
		`{{ include "lib.x" (merge (dict "k" 1) .) }}`:                             "a.x",
		`{{ include (print $.Template.BasePath "/other.yaml") . }}`:                "",
		`{{ include (printf "%s.x" "lib") . }}`:                                    all[:3] + " b",
		`{{ include "undefined" . }}`:                                              all,
		`{{ toJson . }}`:                                                           all,
		`{{ tpl (printf "{{ .Values.%s }}" "b") . }}`:                              all,
		`{{ define "h" }}{{ .v.y }}{{ end }}{{ template "h" dict "v" .Values.a }}`: "a.y",
		`{{ tpl "{{ .Values.b }}" . }}`:                                            "b",
		`{{ tpl (printf "{{ index .Values \"%s\" }}" "b") . }}`:                    all,
		`{{ define "unused" }}{{ .Values.b }}{{ end }}`:                            "",

		`{{ define "h" }}{{ (index (first .).Values (last .)).x }}{{ end }}{{ include "h" (list . "a") }}`: "a.x",
		`{{ define "h" }}{{ include "h" .next }}{{ end }}{{ include "h" .Values.a }}`:                      "",
	} {
		uses := analyse(t, template)
		read := slices.DeleteFunc(strings.Fields(all), func(p string) bool { return !uses.CanRead(strings.Split(p, ".")) })
		if got := strings.Join(read, " "); got != want {
			t.Errorf("%s reads %q, want %q", template, got, want)
		}
	}
}

func TestTplReadsWhatTheChartsStringsDo(t *testing.T) {
	uses := analyse(t, `{{ tpl .Values.text . }}`, "{{ .Values.a.x }}", "{{ $labels.pod }}")
	if !uses.Tpl || !uses.CanRead(Path{"a", "x"}) || uses.CanRead(Path{"b"}) {
		t.Errorf("got %+v", uses)
	}
	if !analyse(t, `{{ tpl .Values.text . }}`, "{{ .Values.a.x ").CanRead(Path{"b"}) {
		t.Error("a string that does not parse may read anything")
	}
}

func TestGuardsReachThroughHelpers(t *testing.T) {
	uses := analyse(t, `{{ if and .Values.on (not .Values.off) (eq .Values.mode "ha") }}{{ include "lib.x" . }}{{ end }}`)
	want := [][]Condition{{{Path: Path{"on"}, True: true}, {Path: Path{"off"}}, {Path: Path{"mode"}, Word: "ha"}}}
	if use, _ := uses.Named(Path{"a", "x"}); !reflect.DeepEqual(use.Guards, want) {
		t.Errorf("got %+v", use.Guards)
	}
	if use, _ := uses.Named(Path{"mode"}); !slices.Equal(use.Words, []string{"ha"}) {
		t.Errorf("got %q", use.Words)
	}
}
