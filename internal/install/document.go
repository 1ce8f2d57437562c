package install

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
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

// ParseTemplate reads a rendered template. split is the SplitManifests of a version of Helm.
func ParseTemplate(f File, split func(string) map[string]string) []Document {
	var documents []Document
	texts := split(f.Text)
	keys := slices.Collect(maps.Keys(texts))
	sort.Sort(releaseutil.BySplitManifestsOrder(keys))
	rest, line := f.Text, 1
	for _, key := range keys {
		before, after, _ := strings.Cut(rest, texts[key])
		line += strings.Count(before, "\n")
		// Helm puts a comment before each document, after which a BOM is no longer one, and a line break after it.
		// See https://github.com/helm/helm/blob/v4.3.3/pkg/action/action.go
		text := "# Source\n" + texts[key] + "\n"
		for _, read := range (manifest.Piece{File: File{Name: f.Name, Text: text}, Line: line - 1}).Decode() {
			if hooks, known := hooksOf(read.Enclosing); known {
				d := describe(read)
				d.Hooks = hooks
				documents = append(documents, d)
			}
		}
		rest = after
		line += strings.Count(texts[key], "\n")
	}
	return documents
}

var hookEvents = []release.HookEvent{
	release.HookPreInstall, release.HookPostInstall, release.HookPreUpgrade, release.HookPostUpgrade, release.HookPreRollback,
	release.HookPostRollback, release.HookPreDelete, release.HookPostDelete, release.HookTest, "test-success",
}

// hooksOf lists a document's events. Helm drops a document that has one which it does not know, such as Helm 2's crd-install.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/release/v1/util/manifest_sorter.go
func hooksOf(content any) (events []string, known bool) {
	fields, _ := content.(map[string]any)
	value, isHook, _ := unstructured.NestedFieldNoCopy(fields, "metadata", "annotations", release.HookAnnotation)
	if !isHook {
		return nil, true
	}
	text, _ := value.(string)
	for event := range strings.SplitSeq(text, ",") {
		if event = strings.ToLower(strings.TrimSpace(event)); !slices.Contains(hookEvents, release.HookEvent(event)) {
			return nil, false
		}
		events = append(events, event)
	}
	return events, true
}

// A Memo keeps the documents of each file from one render to the next, for a caller that renders one chart many times.
// Parsing is most of a render's work, and a value changes few files. Renders then share objects, which nobody may change.
type Memo struct {
	mu    sync.Mutex
	files map[memoKey]parsed
}

type memoKey struct{ parser, file string }

type parsed struct {
	text      string
	documents []Document
}

// Parse returns the documents that parse makes of a file, or made of the same text the last time. A nil Memo keeps nothing.
func (m *Memo) Parse(parser string, f File, parse func(File) []Document) []Document {
	if m == nil {
		return parse(f)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.files == nil {
		m.files = map[memoKey]parsed{}
	}
	key := memoKey{parser, f.Name}
	if last, known := m.files[key]; !known || last.text != f.Text {
		m.files[key] = parsed{f.Text, parse(f)}
	}
	return m.files[key].documents
}
