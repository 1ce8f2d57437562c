package explore

import (
	"strings"
	"testing"
)

// Each chart is a ConfigMap whose text goes on with the row's template.
func TestWhichFailedRendersAreSuspect(t *testing.T) {
	for _, test := range []struct{ name, values, template, suspect, omitted string }{
		{
			name: "only the first line is indented", values: "annotations: {}",
			template: "{{ with .Values.annotations }}  {{ toYaml . | indent 4 }}{{ end }}", suspect: "annotations.",
		},
		{
			name: "the wrong dot", values: "labels: {}",
			template: "{{ range .Values.labels }}{{ .Release.Name }}{{ end }}", suspect: "labels.",
		},
		{
			name: "labels that are lists", values: "exemptLabels: {}",
			template: "{{ range .Values.exemptLabels }}{{ range . }}{{ end }}{{ end }}", omitted: "exemptLabels, whose entries",
		},
		{
			name: "volumes with a key of the chart's own", values: "extraVolumes: []",
			template: "{{ range .Values.extraVolumes }}  a: b\n  {{ .type }}: {{ .name }}{{ end }}", omitted: "extraVolumes, whose entries",
		},
		{
			name: "a switch in a mapping for the user to fill", values: "budget: {enabled: false}",
			template: `{{ if .Values.budget.enabled }}  a: b{{ toYaml (omit .Values.budget "enabled") | nindent 2 }}{{ end }}`,
			omitted:  "budget.enabled=true, which needs further values",
		},
		{
			name: "a switch that breaks by itself", values: "budget: {enabled: false}",
			template: "{{ if .Values.budget.enabled }}  a: b\n  []{{ end }}", suspect: "budget.enabled=true",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			s, _ := searchIn(t, writeChart(t, test.values, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"+test.template))
			if err := s.Screen(t.Context(), s.Chart.Candidates()); err != nil {
				t.Fatal(err)
			}
			s.End()
			var suspects string
			for _, each := range s.Tally.NotReached {
				suspects += each.Values
			}
			for _, pair := range [][2]string{{suspects, test.suspect}, {strings.Join(s.Omitted, ""), test.omitted}} {
				if got, want := pair[0], pair[1]; !strings.HasPrefix(got, want) || want == "" && got != "" {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		})
	}
}
