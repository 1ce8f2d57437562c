package reference

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
)

// Names lists the fields of an object that name a namespace or another object: those of the table, and the customary ones.
func Names(u *unstructured.Unstructured) []evidence.Field {
	found := map[string]evidence.Field{}
	for _, o := range objectsIn(u, "") {
		for _, l := range o.links() {
			if l.To.Name != "" {
				found[l.Path] = evidence.Field{Path: l.Path, Value: l.To.Name}
			}
		}
	}
	whole := node{value: u.Object}
	parts := whole.find("*")
	switch u.GetKind() {
	case "Secret", "ConfigMap":
		parts = whole.find("metadata")
	case "CustomResourceDefinition": // Its schemas are large, and only describe fields.
		parts = slices.Concat(whole.find("metadata"), whole.find("spec.conversion"))
	}
	for _, part := range parts {
		part.customaryNames(found)
	}
	return slices.SortedFunc(maps.Values(found), func(a, b evidence.Field) int { return strings.Compare(a.Path, b.Path) })
}

// customaryNames adds the customary fields at any depth.
func (n node) customaryNames(found map[string]evidence.Field) {
	switch value := n.value.(type) {
	case []any:
		for i, item := range value {
			node{n.path + "[" + strconv.Itoa(i) + "]", item}.customaryNames(found)
		}
	case map[string]any:
		for key, below := range value {
			field := node{n.path + "." + key, below}
			if !slices.ContainsFunc(customary, func(ending string) bool { return strings.HasSuffix(field.path, ending) }) {
				field.customaryNames(found)
				continue
			}
			for _, name := range field.find("") {
				named := evidence.Field{Path: name.path}
				named.Value, _ = name.value.(string)
				if key == "resourceNames" {
					named.Resources = n.texts("resources")
				}
				found[name.path] = named
			}
		}
	}
}
