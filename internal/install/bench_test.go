package install

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/spec"
)

const deployment = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app-%d, labels: {app: mine}}
spec:
  selector: {matchLabels: {app: mine}}
  template:
    metadata: {labels: {app: mine}}
    spec:
      serviceAccountName: mine
      containers: [{name: app, image: "example.com/mine:1", args: [--verbose], ports: [{containerPort: 8443}]}]
`

// BenchmarkDocuments opens and renders a package of many objects.
func BenchmarkDocuments(b *testing.B) {
	for _, form := range []string{"manifest", "chart"} {
		for _, size := range []int{500, 5000} {
			b.Run(fmt.Sprint(form, "/", size), func(b *testing.B) {
				var text strings.Builder
				for i := range size {
					fmt.Fprintf(&text, deployment, i)
				}
				dir := tree(b, map[string]string{"Chart.yaml": chartYAML, "templates/a.yaml": text.String()})
				release := map[string]spec.Release{
					"manifest": {Manifests: []spec.Source{{Path: filepath.Join(dir, "templates")}}},
					"chart":    {Chart: &spec.Source{Path: dir}},
				}[form]
				for b.Loop() {
					if documents, err := open(b, release).Documents(b.Context(), "v1.34.3"); len(documents) != size {
						b.Fatalf("%d documents, %v", len(documents), err)
					}
				}
			})
		}
	}
}
