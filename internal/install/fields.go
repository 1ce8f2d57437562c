package install

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// Leaves maps each path in a JSON value, such as ".spec.ports[0].name", to the scalar at it.
func Leaves(value any) map[string]any {
	leaves := map[string]any{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch typed := value.(type) {
		case map[string]any:
			for key, child := range typed {
				walk(path+"."+key, child)
			}
		case []any:
			for i, child := range typed {
				walk(path+"["+strconv.Itoa(i)+"]", child)
			}
		default:
			leaves[path] = value
		}
	}
	walk("", value)
	return leaves
}

// fields lists the strings of an object whose paths match.
func fields(object *unstructured.Unstructured, paths *regexp.Regexp) []evidence.Field {
	var found []evidence.Field
	leaves := Leaves(object.Object)
	for _, path := range slices.Sorted(maps.Keys(leaves)) {
		if text, ok := leaves[path].(string); ok && paths.MatchString(path) {
			found = append(found, evidence.Field{Path: path[1:], Value: text})
		}
	}
	return found
}

var imagePath = regexp.MustCompile(`\.spec\.(?:containers|initContainers)\[\d+\]\.image$`)

func images(object *unstructured.Unstructured) []string {
	// What a custom resource's controller does with an image is not known until there is a pod.
	if !slices.Contains([]string{"", "apps", "batch", "extensions"}, object.GroupVersionKind().Group) {
		return nil
	}
	names := lists.Map(fields(object, imagePath), func(field evidence.Field) string { return field.Value })
	return slices.Compact(names)
}

// ImagesIn lists the images of all pod templates in objects of any kind.
func ImagesIn(objects []spec.Object) []string {
	var names []string
	for _, object := range objects {
		for _, field := range fields(&unstructured.Unstructured{Object: object}, imagePath) {
			names = append(names, field.Value)
		}
	}
	return names
}

// Differences lists the objects that two renders do not have in the same form.
func Differences(before, after []Document) []evidence.Difference {
	old := map[evidence.Ref]*unstructured.Unstructured{}
	for _, d := range before {
		old[d.Ref] = d.Object
	}
	var differences []evidence.Difference
	for _, d := range after {
		was := old[d.Ref]
		switch {
		case d.Object == nil || d.Test() || reflect.DeepEqual(was, d.Object):
		case was == nil:
			differences = append(differences, evidence.Difference{Object: d.Ref, Paths: []string{"metadata.name"}})
		default:
			then, now := Leaves(was.Object), Leaves(d.Object.Object)
			all := maps.Clone(then)
			maps.Copy(all, now)
			difference := evidence.Difference{Object: d.Ref}
			for _, path := range slices.Sorted(maps.Keys(all)) {
				if then[path] != now[path] {
					difference.Paths = append(difference.Paths, path[1:])
				}
			}
			differences = append(differences, difference)
		}
	}
	return differences
}
