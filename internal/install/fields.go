package install

import (
	"maps"
	"reflect"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/spec"
)

// fields lists the strings of an object whose paths match.
func fields(object *unstructured.Unstructured, paths *regexp.Regexp) []evidence.Field {
	var found []evidence.Field
	leaves := manifest.Leaves(object.Object)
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
			then, now := manifest.Leaves(was.Object), manifest.Leaves(d.Object.Object)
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
