//go:build e2e

package run

import (
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/internal/spec"
)

// TestEveryPathLeadsToTheSameState upgrades charts that end unlike a clean install, and their healthy twins.
func TestEveryPathLeadsToTheSameState(t *testing.T) {
	web := func(annotation string) string {
		return `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {note: "` + annotation + `"}}
    spec:
      containers: [{name: c, image: app, envFrom: [{secretRef: {name: auth, optional: true}}, {configMapRef: {name: conf, optional: true}}]}]
`
	}
	object := func(kind, name, hooks, rest string) string {
		if hooks != "" {
			name += ", annotations: {helm.sh/hook: '" + hooks + "'}"
		}
		return "\n---\napiVersion: v1\nkind: " + kind + "\nmetadata: {name: " + name + "}\n" + rest + "\n"
	}
	const live, random = `(lookup "v1" "Secret" .Release.Namespace "auth")`, "data: {password: {{ randAlphaNum 8 | b64enc }} }"
	plain, both := web("plain"), "pre-install,pre-upgrade"
	conf := func(hooks, mode string) string {
		return plain + object("ConfigMap", "conf", hooks, "data: {mode: "+mode+"}")
	}
	hooked := strings.Replace(plain, "{name: web}", "{name: old, annotations: {helm.sh/hook: post-install}}", 1)
	files, want := map[string]string{"matrix.yaml": "kubernetes: '1.34'\nscenarios: [upgrade]\naddons:\n"}, map[string]string{}
	for name, c := range map[string]struct{ older, current, want string }{
		"random":      {current: plain + object("Secret", "auth", "", random), want: "Secret auth"},
		"random-hook": {current: plain + object("Secret", "auth", both, random), want: "Secret auth"},
		"revision":    {current: web("{{ .Release.Revision }}"), want: "Deployment web"},
		"on-purpose":  {current: strings.Replace(web("{{ .Release.Revision }}"), "note:", "rollme:", 1)},
		"kept": {
			current: plain + object("Secret", "auth", "", "{{ with "+live+" }}data: {{ toJson .data }}{{ else }}"+random+"{{ end }}"),
		},
		"only-if-absent": {
			older: plain, current: plain + "{{ if not " + live + " }}" + object("Secret", "auth", "", random) + "{{ end }}",
			want: "Secret auth",
		},
		"only-at-install": {
			older: plain, current: plain + "{{ if .Release.IsInstall }}" + object("Secret", "token", "", random) + "{{ end }}",
			want: "Secret token",
		},
		"new-hook":     {older: plain, current: conf("pre-install", "a"), want: "ConfigMap conf"},
		"unused-hook":  {older: plain, current: plain + object("ConfigMap", "notes", "pre-install", "")},
		"changed-hook": {older: conf("pre-install", "a"), current: conf("pre-install", "b"), want: "ConfigMap conf"},
		"same-hook":    {older: conf("pre-install", "a"), current: conf("pre-install", "a") + object("ConfigMap", "new", "", "")},
		"upgrade-hook": {older: conf(both, "a"), current: conf(both, "b")},
		"old-hook":     {older: plain + "---" + hooked, current: plain, want: "Deployment old"},
		"old-workload": {older: strings.Replace(plain, "{name: web}", "{name: old}", 1), current: plain},
	} {
		from := ""
		for dir, text := range map[string]string{name: c.current, name + "-older": c.older} {
			files[dir+"/Chart.yaml"] = "{apiVersion: v2, name: " + name + ", version: 1.0.0}"
			files[dir+"/templates/all.yaml"] = text
		}
		if c.older != "" {
			from = ", upgradeFrom: {chart: ./" + name + "-older}"
		}
		files["matrix.yaml"] += "  " + name + ": {chart: ./" + name + from + "}\n"
		want[name] = "partial"
		if c.want != "" {
			want[name] += " state-differs " + c.want
		}
	}
	enterFolderWith(t, files)
	r, _ := ran(t, spec.Selection{}, apiBinaries(t), "never")
	got := map[string]string{}
	for _, c := range r.Cells {
		got[c.Addon] = string(c.Verdict) + c.Reason
		for _, f := range c.Findings {
			got[c.Addon] += " " + f.Cause + " " + f.Ref.Kind + " " + f.Ref.Name
		}
	}
	if difference := gocmp.Diff(want, got); difference != "" {
		t.Errorf("(-want +got):\n%s", difference)
	}
}
