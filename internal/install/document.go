package install

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/reference"
)

// A File is the text of a manifest or of a rendered template.
type File = manifest.File

// A Document is one document of a package, with the object in it. Object is nil where there is a Problem.
type Document struct {
	evidence.Document
	Object *unstructured.Unstructured

	// read also has the fields or the text of a document with a Problem, which the tools' errors may echo.
	read manifest.Document
}

// Parse reads files as kubectl does.
func Parse(files ...File) []Document {
	return lists.Map(manifest.Parse(files...), describe)
}

// describe finds what the judge needs to know of a document.
func describe(read manifest.Document) Document {
	object := &unstructured.Unstructured{Object: read.Fields}
	group := object.GroupVersionKind().Group
	ref := evidence.Ref{Group: group, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
	d := Document{read: read, Document: evidence.Document{
		Ref: ref, File: read.Piece.Name, Line: read.Line, APIVersion: object.GetAPIVersion(),
		Problem: read.Problem, DuplicateKey: read.DuplicateKey, MissingSeparator: read.MissingSeparator,
	}}
	if d.Problem != "" {
		return d
	}
	d.Object = object
	d.Images = images(object)
	d.References = reference.Names(object)
	d.Hosts = hosts(object)
	locateHosts(d, read.Piece)
	if d.Kind == "CustomResourceDefinition" {
		d.Defines = evidence.Defined(object)
	}
	return d
}

// IsHook reports whether the document is a hook for one of these Helm events.
func (d Document) IsHook(events ...string) bool {
	return slices.ContainsFunc(d.Hooks, func(hook string) bool { return slices.Contains(events, hook) })
}
