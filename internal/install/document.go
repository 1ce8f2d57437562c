package install

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	strictyaml "go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/seatrial/seatrial/internal/evidence"
)

// A Document is one document of a package, with the object in it. Object is nil where there is a Problem.
type Document struct {
	evidence.Document
	Object *unstructured.Unstructured
}

var (
	separator    = regexp.MustCompile(`(?m)^---[ \t]*(?:#.*)?\r?$`)
	preamble     = regexp.MustCompile(`^(?:\s*(?:#.*)?\n)*`)
	webPage      = regexp.MustCompile(`(?i)^\s*(?:<!--(?s:.*?)-->\s*)*<(?:!doctype html|html|head|body)`)
	duplicateKey = regexp.MustCompile(`mapping key (".*?") already defined`)
)

// parse splits files into documents and drops none but the empty ones, so that each defect has a file and a line.
func parse(files ...file) []Document {
	var documents []Document
	for _, f := range files {
		if webPage.MatchString(f.text) {
			problem := "is a web page, not a manifest: download the raw file, not the page that shows it"
			documents = append(documents, Document{Document: evidence.Document{File: f.name, Line: 1, Problem: problem}})
			continue
		}
		line := 1
		for _, text := range separator.Split(f.text, -1) {
			at := evidence.Document{File: f.name, Line: line + strings.Count(preamble.FindString(text), "\n")}
			documents = append(documents, decode(text, at, line)...)
			line += strings.Count(text, "\n")
		}
	}
	return documents
}

var yamlLine = regexp.MustCompile(`line (\d+): `)

// decode reads one document, whose text starts on line first of its file.
func decode(text string, at evidence.Document, first int) []Document {
	var content any
	if err := utilyaml.Unmarshal([]byte(text), &content); err != nil {
		message := err.Error()
		if match := yamlLine.FindStringSubmatchIndex(message); match != nil {
			var offset int
			_, _ = fmt.Sscan(message[match[2]:match[3]], &offset) // the pattern takes only digits
			at.Line, message = first+offset-1, message[match[1]:]
		}
		at.Problem = "is not valid YAML: " + message
		return []Document{{Document: at}}
	}
	if content == nil {
		return nil
	}
	if err := strictyaml.Unmarshal([]byte(text), new(any)); err != nil {
		if match := duplicateKey.FindStringSubmatch(err.Error()); match != nil {
			at.DuplicateKey = match[1]
		}
	}
	return flatten(content, at)
}

// flatten describes an object, or each item of a list.
func flatten(content any, at evidence.Document) []Document {
	fields, ok := content.(map[string]any)
	if !ok {
		at.Problem = "is not a Kubernetes object, but a list or plain text"
		return []Document{{Document: at}}
	}
	object := &unstructured.Unstructured{Object: fields}
	if items, ok := fields["items"].([]any); ok && strings.HasSuffix(object.GetKind(), "List") {
		var documents []Document
		for _, item := range items {
			documents = append(documents, flatten(item, at)...)
		}
		return documents
	}
	at.APIVersion = object.GetAPIVersion()
	at.Ref = evidence.Ref{Group: object.GroupVersionKind().Group, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
	switch {
	case at.APIVersion == "" && at.Kind == "":
		at.Problem = "has no apiVersion and no kind"
	case at.APIVersion == "":
		at.Problem = "has no apiVersion"
	case at.Kind == "":
		at.Problem = "has no kind"
	case at.Group == "kustomize.config.k8s.io":
		at.Problem = "is a kustomize file, not a Kubernetes object"
	}
	if at.Problem != "" {
		return []Document{{Document: at}}
	}
	for hook := range strings.SplitSeq(object.GetAnnotations()[release.HookAnnotation], ",") {
		if hook = strings.ToLower(strings.TrimSpace(hook)); hook != "" {
			at.Hooks = append(at.Hooks, hook)
		}
	}
	at.Images, at.References = images(object), references(object)
	if at.Kind == "CustomResourceDefinition" {
		at.Defines = evidence.Defined(object)
	}
	return []Document{{Document: at, Object: object}}
}

// IsHook reports whether the document is a hook for one of these Helm events.
func (d Document) IsHook(events ...string) bool {
	return slices.ContainsFunc(d.Hooks, func(hook string) bool { return slices.Contains(events, hook) })
}
