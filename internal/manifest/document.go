package manifest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A Document is one object of a file, or else a Problem in its place.
type Document struct {
	Piece Piece
	Line  int
	// Fields is nil for what is no mapping.
	Fields map[string]any
	// Enclosing is the whole document, which for an item is its list. It is nil where the text cannot be parsed.
	Enclosing any
	// Problem says why no tool takes it, and completes a sentence that starts with "the document".
	Problem string
	// Oversized is set where it is too large to hand to a tool.
	Oversized bool
	// DuplicateKey is the first key that a mapping has twice, in quotes.
	DuplicateKey string
	// MissingSeparator is the line at which a second object starts in it, or 0.
	MissingSeparator int
}

var (
	separator = regexp.MustCompile(`(?m)^---[ \t]*(?:#.*)?\r?$\n?`)
	webPage   = regexp.MustCompile(`(?i)^\s*(?:<!--(?s:.*?)-->\s*)*<(?:!doctype html|html|head|body)`)
)

// Split cuts a text at its separators, as kubectl does.
func Split(text string) []string { return separator.Split(text, -1) }

// Parse reads files as kubectl does, but goes on after a bad document, so that each defect has a file and a line.
func Parse(files ...File) []Document {
	var documents []Document
	for _, f := range files {
		if webPage.MatchString(f.Text) {
			problem := "is a web page, not a manifest: download the raw file, not the page that shows it"
			documents = append(documents, Document{Piece: Piece{File: File{Name: f.Name}}, Line: 1, Problem: problem})
			continue
		}
		line := 1
		for i, text := range Split(f.Text) {
			documents = append(documents, Piece{File: File{f.Name, text}, Line: line, mayBeJSON: i == 0}.Decode()...)
			line += strings.Count(text, "\n") + 1
		}
	}
	return documents
}

// flatten describes an object, or each item of a list.
func flatten(content any, at Document) []Document {
	at.Fields, _ = content.(map[string]any)
	object := &unstructured.Unstructured{Object: at.Fields}
	items, isList := at.Fields["items"] // Whatever its kind, kubectl takes an object with this key for a list.
	switch {
	case at.Fields == nil:
		at.Problem = "is not a Kubernetes object, but a list or plain text"
	case object.GetAPIVersion() == "" && object.GetKind() == "":
		at.Problem = "has no apiVersion and no kind"
	case object.GetAPIVersion() == "":
		at.Problem = "has no apiVersion"
	case object.GetKind() == "":
		at.Problem = "has no kind"
	case object.GroupVersionKind().Group == "kustomize.config.k8s.io":
		at.Problem = "is a kustomize file, not a Kubernetes object"
	case isList && items != nil && !object.IsList():
		at.Problem = "has items that are no list"
	case isList:
		return flattenItems(object, at)
	default:
		at.Problem = unquotedMetadata(at.Fields)
	}
	return []Document{at}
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

func flattenItems(list *unstructured.Unstructured, whole Document) (documents []Document) {
	items, _ := list.Object["items"].([]any)
	for _, item := range items {
		at := Document{Piece: whole.Piece, Line: whole.Line, Enclosing: whole.Enclosing, DuplicateKey: whole.DuplicateKey}
		fields, ok := item.(map[string]any)
		if _, nested := fields["items"].([]any); nested {
			at.Problem = "has a list inside a list"
			documents = append(documents, at)
			continue
		}
		// The items of a list such as PodList need not repeat their type.
		if ok && fields["kind"] == nil && fields["apiVersion"] == nil {
			fields["kind"] = strings.TrimSuffix(list.GetKind(), "List")
			fields["apiVersion"] = list.GetAPIVersion()
		}
		documents = append(documents, flatten(item, at)...)
	}
	return documents
}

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
