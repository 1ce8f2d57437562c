package install

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/reference"
)

// Graph returns the references between documents. It leaves out the tests.
func Graph(documents []Document, namespace string) reference.Graph {
	var objects []*unstructured.Unstructured
	for _, d := range documents {
		if d.Object != nil && !d.Test() {
			objects = append(objects, d.Object)
		}
	}
	return reference.NewGraph(objects, namespace)
}

// Dangling lists the references in a render of the package that miss the objects which they are meant for.
func (p *Package) Dangling(t Target, documents []Document, prerequisites ...reference.Graph) []evidence.Dangling {
	values, _ := p.Values(t) // Their error is the render's too.
	var given []string
	for _, value := range manifest.Leaves(values) {
		if text, ok := value.(string); ok {
			given = append(given, text)
		}
	}
	return Graph(documents, p.DefaultNamespace(t.Namespace)).Dangling(given, prerequisites...)
}
