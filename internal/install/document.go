package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
)

// A Document is one document of a package, with the object in it. Object is nil where there is a Problem.
type Document struct {
	evidence.Document
	Object *unstructured.Unstructured

	// malformed has the fields of a document with a Problem, which the tools' errors may echo.
	malformed map[string]any
	// unparsed is the text of a document that is not even YAML.
	unparsed string
	// oversized is set where the document is too large to hand to a tool.
	oversized bool
}

// flatten describes an object, or each item of a list.
func flatten(content any, at evidence.Document) []Document {
	fields, ok := content.(map[string]any)
	if !ok {
		at.Problem = "is not a Kubernetes object, but a list or plain text"
		return []Document{{Document: at}}
	}
	object := &unstructured.Unstructured{Object: fields}
	at.APIVersion = object.GetAPIVersion()
	kind := object.GroupVersionKind()
	at.Ref = evidence.Ref{Group: kind.Group, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
	items, isList := fields["items"] // Whatever its kind, kubectl takes an object with this key for a list.
	switch {
	case at.APIVersion == "" && at.Kind == "":
		at.Problem = "has no apiVersion and no kind"
	case at.APIVersion == "":
		at.Problem = "has no apiVersion"
	case at.Kind == "":
		at.Problem = "has no kind"
	case at.Group == "kustomize.config.k8s.io":
		at.Problem = "is a kustomize file, not a Kubernetes object"
	case isList && items != nil && !object.IsList():
		at.Problem = "has items that are no list"
	case isList:
		return flattenItems(items, at)
	default:
		at.Problem = unquotedMetadata(fields)
	}
	if at.Problem != "" {
		return []Document{{Document: at, malformed: fields}}
	}
	at.Images, at.References, at.Hosts = images(object), references(object), hosts(object)
	if at.Kind == "CustomResourceDefinition" {
		at.Defines = evidence.Defined(object)
	}
	return []Document{{Document: at, Object: object}}
}

// unquotedMetadata finds a label or an annotation that YAML reads as other than a string. No tool decodes such an object.
func unquotedMetadata(fields map[string]any) (problem string) {
	metadata, _ := fields["metadata"].(map[string]any)
	for _, field := range []string{"labels", "annotations"} {
		entries, _ := metadata[field].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if _, isString := entries[key].(string); !isString && entries[key] != nil {
				return fmt.Sprintf("needs quotes around the value of %s in its %s, which is no string without them", key, field)
			}
		}
	}
	return ""
}

func flattenItems(items any, list evidence.Document) (documents []Document) {
	all, _ := items.([]any)
	for _, item := range all {
		at := evidence.Document{File: list.File, Line: list.Line, Hooks: list.Hooks, DuplicateKey: list.DuplicateKey}
		fields, ok := item.(map[string]any)
		if _, nested := fields["items"].([]any); nested {
			at.Problem = "has a list inside a list"
			documents = append(documents, Document{Document: at})
			continue
		}
		// The items of a list such as PodList need not repeat their type.
		if ok && fields["kind"] == nil && fields["apiVersion"] == nil {
			fields["kind"], fields["apiVersion"] = strings.TrimSuffix(list.Kind, "List"), list.APIVersion
		}
		documents = append(documents, flatten(item, at)...)
	}
	return documents
}

// IsHook reports whether the document is a hook for one of these Helm events.
func (d Document) IsHook(events ...string) bool {
	return slices.ContainsFunc(d.Hooks, func(hook string) bool { return slices.Contains(events, hook) })
}
