package install

import (
	"helm.sh/helm/v3/pkg/chart"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/redact"
)

// Register tells a redactor the names and the secrets in the render, and in the values that it was made from.
func (r Render) Register(redactor *redact.Redactor) {
	var objects []map[string]any
	for _, d := range r.Documents {
		objects = append(objects, d.read.Fields)
		redactor.LearnObject(d.read.Fields)
		if d.read.Enclosing == nil && !d.read.Oversized {
			redactor.LearnUnparsed(d.read.Piece.Text)
		}
	}
	for _, values := range r.defaults {
		redactor.LearnDefaults(values)
	}
	redactor.LearnValues(r.given, objects...)
}

func defaultsOf(c *chart.Chart) []map[string]any {
	all := []map[string]any{c.Values}
	for _, dependency := range c.Dependencies() {
		all = append(all, defaultsOf(dependency)...)
	}
	return all
}

// Evidence copies the render for the cell's folder. Its secrets are removed when it is written.
func (r Render) Evidence(action evidence.Action) evidence.Render {
	render := evidence.Render{Action: action}
	for _, d := range r.Documents {
		if content := d.read.Fields; content != nil {
			render.Manifests = append(render.Manifests, evidence.Manifest{File: d.File, Line: d.Line, Content: runtime.DeepCopyJSON(content)})
		}
	}
	return render
}
