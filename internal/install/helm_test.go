package install

import (
	"testing"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestNextRevision(t *testing.T) {
	config := &action.Configuration{Releases: storage.Init(driver.NewMemory())}
	for i, status := range []release.Status{"", release.StatusFailed, release.StatusDeployed, release.StatusUninstalled} {
		if i > 0 {
			if err := config.Releases.Create(&release.Release{Name: "mine", Version: i, Info: &release.Info{Status: status}}); err != nil {
				t.Fatal(err)
			}
		}
		revision, upgrades, err := nextRevision(config, "mine")
		if want := i == 1 || i == 2; err != nil || revision != i+1 || upgrades != want {
			t.Errorf("after %q: revision %d, upgrades = %t, %v", status, revision, upgrades, err)
		}
	}
}

func TestAnUpgradeHasItsRevisionAndNotTheNewCRDs(t *testing.T) {
	p := open(t, spec.Release{Chart: &spec.Source{Path: tree(t, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: My_Chart, version: 1.0.0}",
		"crds/things.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}, " +
			"spec: {group: example.com, names: {kind: Thing, plural: things}, versions: [{name: v1, served: true}]}}",
		"templates/a.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }} {{ .Release.Revision }} ` +
			`{{ .Release.IsUpgrade }} {{ .Capabilities.APIVersions.Has "example.com/v1" }}"}}`,
	})}})
	for from, want := range map[int]string{0: "my-chart 1 false true", 2: "my-chart 3 true false"} {
		render := p.render(engine.Engine{}, p.Target(nil), chartutil.DefaultCapabilities.Copy(), from)
		if len(render.Documents) != 2 || render.Documents[1].Name != want {
			t.Errorf("from revision %d: %q, %v; want %s", from, summary(render.Documents), render.err, want)
		}
	}
}
