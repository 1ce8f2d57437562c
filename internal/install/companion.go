package install

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

// namespacePlaceholder stands for the add-on's namespace in a prerequisite's manifests.
const namespacePlaceholder = "{namespace}"

// Beside returns a prerequisite as it goes into home, the namespace that the add-on gets in place of usual.
// It reports false unless the prerequisite is plain objects, such as a Secret, that name no namespace of their own.
func (p *Package) Beside(usual, home string, served evidence.Served) (*Package, bool) {
	documents := Parse(slices.Concat(p.Batches...)...)
	homeless := func(d Document) bool {
		resource, _ := served.Preferred(d.Group, d.Kind)
		return resource.Namespaced && (d.Namespace == "" || d.Namespace == namespacePlaceholder)
	}
	runs := slices.ContainsFunc(documents, func(d Document) bool { return len(d.Images) > 0 })
	elsewhere := p.Release.Namespace != "" && p.Release.Namespace != usual
	if runs || elsewhere || !slices.ContainsFunc(documents, homeless) {
		return p, false
	}
	beside := *p
	beside.Release.Namespace = home
	beside.Batches = lists.Map(p.Batches, func(batch []File) []File {
		return lists.Map(batch, func(f File) File {
			return File{Name: f.Name, Text: strings.ReplaceAll(f.Text, namespacePlaceholder, home)}
		})
	})
	return &beside, true
}
