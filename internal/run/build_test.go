package run

import (
	"os"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestABuildIsInUseIfAnyAddonOfTheRunAsksForIt(t *testing.T) {
	const settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {flag: "%s"}}`
	for name, c := range map[string]struct {
		other, image, shard string
		want                bool
	}{
		"in a container":   {other: web, image: "example.com/app", want: true},
		"in another shard": {other: web, image: "example.com/app", shard: "1/2", want: true},
		"in an argument":   {other: strings.Replace(settings, "%s", "--worker=example.com/app:2", 1), image: "example.com/app", want: true},
		"a misspelt name":  {other: web, image: "example.com/ap"},
		"a label's word":   {other: web, image: "web"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			must(t, os.WriteFile("plain.yaml", []byte(settings), 0o644))
			must(t, os.WriteFile("other.yaml", []byte(c.other), 0o644))
			must(t, os.WriteFile("matrix.yaml", []byte("addons: {a: {manifests: ./plain.yaml}, b: {manifests: ./other.yaml}}"), 0o644))
			var o Options
			o.Selection = spec.Selection{Kubernetes: "1.34", Scenarios: []string{"install"}, Images: []string{c.image + "=mine:dev"}}
			cells, err := spec.Plan(o.Selection)
			must(t, err)
			o.Selection.Shard = c.shard
			l := &environment{options: o, openPackage: installers.Open}
			l.sources, err = source.Open(source.Options{CacheDir: t.TempDir(), Offline: true})
			must(t, err)
			if len(cells[0].Images) != 1 {
				t.Fatalf("the cell's images are %v", cells[0].Images)
			}
			for image := range cells[0].Images {
				if got := l.newCellRun(cells[0], func(string) {}).anotherUses(t.Context(), image); got != c.want {
					t.Errorf("another add-on uses %s: %t", image, got)
				}
			}
		})
	}
}
