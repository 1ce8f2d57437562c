package explore

import (
	"errors"
	"strings"
	"testing"
)

// Each chart is a ConfigMap whose text goes on with the row's template.
func TestWhichFailedRendersAreSuspect(t *testing.T) {
	account := func(name, ofPod string) string {
		return "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: " + name + " } }\n" +
			"---\n{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {serviceAccountName: " + ofPod + " } }"
	}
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
			name: "a monitor for a port that no pod has", values: "monitor: false",
			template: "---\n{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {app: a}}, spec: {containers: [{name: a}]}}\n" +
				"{{ if .Values.monitor }}---\n{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: a}, " +
				"spec: {selector: {matchLabels: {app: a} }, podMetricsEndpoints: [{port: metrics}]} }{{ end }}",
			suspect: "monitor=true",
		},
		{
			name: "an account that keeps its name", values: "serviceAccount: {create: true, name: ''}",
			template: account("app", `{{ .Values.serviceAccount.name | default "app" }}`), suspect: "serviceAccount.name=",
		},
		{
			name: "pods that keep the account's default name", values: "serviceAccount: {create: true, name: app}",
			template: account("{{ .Values.serviceAccount.name }}", "app"), suspect: "serviceAccount.name=",
		},
		{
			name: "both follow the value", values: "serviceAccount: {create: true, name: app}",
			template: account("{{ .Values.serviceAccount.name }}", "{{ .Values.serviceAccount.name }}"),
		},
		{
			name: "two switches", values: "a: false\nb: false",
			template: "{{ if and .Values.a .Values.b }}  a: b\n  []{{ end }}", suspect: "b=true, a=true",
		},
		{
			name: "an entry that opens its parent", values: "service: {}",
			template: "{{ if .Values.service }}  a: {{ toJson .Values.service.labels | quote }}\n  {{ .Values.service.key | default \"[\" }}: b{{ end }}",
			omitted:  "service.labels.",
		},
		{
			name: "the release's namespace", values: "print: false",
			template: "{{ if .Values.print }}---\n{apiVersion: v1, kind: Namespace, metadata: {name: {{ .Release.Namespace }} }}{{ end }}",
			omitted:  "print=true, which needs an installer",
		},
		{
			name: "a switch that reads a mapping which the values lack", values: "proxy: {enabled: false, image: a}",
			template: "{{ if .Values.proxy.enabled }}  a: b{{ .Values.proxy.service.port }}{{ end }}", suspect: "proxy.enabled=true",
		},
		{
			name: "a switch that reads a mapping for the user to fill", values: "proxy: {enabled: false, service: null}",
			template: "{{ if .Values.proxy.enabled }}  a: b{{ .Values.proxy.service.port }}{{ end }}",
			omitted:  "proxy.enabled=true, which needs further values",
		},
		{
			name: "an item without a mapping of the default's", values: "pools: [{name: a, metrics: {shown: false}}]",
			template: "{{ range .Values.pools }}  {{ .name }}: b{{ if .metrics.shown }}c{{ end }}{{ end }}", suspect: `pools=[{"name":"a"}]`,
		},
		{
			name: "an item that can do without it", values: "pools: [{name: a, metrics: {shown: false}}]",
			template: "{{ range .Values.pools }}  {{ .name }}: b{{ if (.metrics).shown }}c{{ end }}{{ end }}",
		},
		{
			name: "an item that makes no sense without it", values: "pools: [{name: a, ref: {key: b}}]",
			template: `{{ range .Values.pools }}  {{ (.ref).key | default "[" }}: b{{ end }}`,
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

func TestATemplateBehindCapabilitiesIsRendered(t *testing.T) {
	for text, want := range map[string]int{"  a: b": 0, "  a: b\n  []": 1} {
		guarded := `{{ if and .Values.shown (.Capabilities.APIVersions.Has "example.com/v1") }}` + text + "{{ end }}"
		s, _ := searchIn(t, writeChart(t, "shown: false", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"+guarded))
		s.AbsentAPIs = s.Chart.Uses.APIs
		if err := s.Screen(t.Context(), s.Chart.Candidates()); err != nil || len(s.Facts.Unrenderable) != want || s.Tally.NoEffect > 0 {
			t.Errorf("%q: %v, %+v, %+v", text, err, s.Facts, s.Tally)
		}
	}
}

func TestALongReleaseNameThatMakesTwoNamesOne(t *testing.T) {
	const object = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ printf \"%s-KEY\" .Release.Name | trunc 40 }} }}\n"
	s, _ := searchIn(t, writeChart(t, "{}", strings.Replace(object, "KEY", "a", 1)+strings.Replace(object, "KEY", "b", 1)))
	err := errors.Join(s.Screen(t.Context(), nil), s.TryLongRelease(t.Context(), "buoy"))
	if limit := s.Facts.NameLimit; err != nil || limit == nil || limit.Longest != 38 {
		t.Errorf("got %+v: %v", limit, err)
	}
}
