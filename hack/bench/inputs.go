package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

//go:embed web.yaml
var webTemplate string

// An input is a chart with one template.
type input struct{ name, values, template string }

// web is a chart of one Deployment and one Service, whose container has these further fields.
func web(name string, fields ...string) input {
	return input{name, "container: {" + strings.Join(fields, ", ") + "}\n", webTemplate}
}

// write puts charts into a new folder, with a matrix in which each has these further keys. It returns the matrix's path.
func (b *bench) write(folder, keys string, charts ...input) (string, error) {
	folder = filepath.Join(b.out, folder)
	files := map[string]string{"matrix.yaml": "addons:\n"}
	for _, c := range charts {
		files["matrix.yaml"] += fmt.Sprintf("  %s: {chart: ./charts/%[1]s, %s}\n", c.name, keys)
		files["charts/"+c.name+"/Chart.yaml"] = fmt.Sprintf("apiVersion: v2\nname: %s\nversion: 1.0.0\n", c.name)
		files["charts/"+c.name+"/values.yaml"] = c.values
		files["charts/"+c.name+"/templates/all.yaml"] = c.template
	}
	err := os.RemoveAll(folder)
	for name, text := range files {
		path := filepath.Join(folder, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	}
	return filepath.Join(folder, "matrix.yaml"), err
}

func probe(kind string, delay, period, failures int) string {
	return fmt.Sprintf("%sProbe: {httpGet: {path: /, port: http}, initialDelaySeconds: %d, periodSeconds: %d, failureThreshold: %d}",
		kind, delay, period, failures)
}

// twelveCharts has two charts with the probes of each of six real ones.
func twelveCharts() (charts []input) {
	for _, twin := range []string{"a", "b"} {
		charts = append(charts,
			web("haproxy-"+twin),
			web("alertmanager-"+twin, probe("readiness", 0, 10, 3), probe("liveness", 0, 10, 3)),
			web("argo-"+twin, probe("readiness", 10, 10, 3), probe("liveness", 10, 10, 3)),
			web("kubebuilder-"+twin, probe("readiness", 5, 10, 3), probe("liveness", 15, 20, 3)),
			web("nats-"+twin, probe("readiness", 10, 10, 3), probe("liveness", 10, 30, 3)),
			web("vault-"+twin, probe("readiness", 5, 2, 2), probe("liveness", 5, 2, 2)))
	}
	return charts
}

func fourDefects() []input {
	return []input{
		web("exits-at-once", "args: [--wrong]", probe("readiness", 0, 10, 3)),
		web("missing-secret", "envFrom: [{secretRef: {name: absent}}]"),
		web("wrong-port", "readinessProbe: {httpGet: {path: /, port: 8081}}"),
		web("dead-liveness", "livenessProbe: {httpGet: {path: /absent, port: http}, initialDelaySeconds: 10, periodSeconds: 30}"),
	}
}

func manyObjects(count int) input {
	const template = "{{- range until %d }}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c{{ . }}}\ndata: {a: b}\n{{- end }}\n"
	return input{name: "objects", template: fmt.Sprintf(template, count)}
}

// componentValues are ten values of the kinds that explore varies, for componentTemplate.
const (
	componentValues = `NAME:
  enabled: true
  replicas: 1
  port: 8080
  debug: false
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  resources: {}
  env: []
`
	componentTemplate = `{{- with .Values.NAME }}{{ if .enabled }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  replicas: {{ .replicas }}
  selector: {matchLabels: {app: NAME}}
  template:
    metadata:
      labels: {{ merge (dict "app" "NAME") .podLabels | toJson }}
      annotations: {{ toJson .podAnnotations }}
    spec:
      nodeSelector: {{ toJson .nodeSelector }}
      tolerations: {{ toJson .tolerations }}
      containers:
        - name: web
          image: seatrial.local/web:1
          args: ["--port={{ .port }}", "--debug={{ .debug }}"]
          ports: [{containerPort: {{ .port }}}]
          resources: {{ toJson .resources }}
          env: {{ toJson .env }}
{{- end }}{{ end }}
`
)

func manyValues(count int) input {
	chart := input{name: "values"}
	for n := range count / 10 {
		name := fmt.Sprint("part", n)
		chart.values += strings.ReplaceAll(componentValues, "NAME", name)
		chart.template += strings.ReplaceAll(componentTemplate, "NAME", name)
	}
	return chart
}
