package install

import (
	"maps"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/manifest"
)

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
