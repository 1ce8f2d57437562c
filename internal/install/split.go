package install

import (
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/seatrial/seatrial/internal/evidence"
)

var (
	separator = regexp.MustCompile(`(?m)^---[ \t]*(?:#.*)?\r?$\n?`)
	webPage   = regexp.MustCompile(`(?i)^\s*(?:<!--(?s:.*?)-->\s*)*<(?:!doctype html|html|head|body)`)
)

// Parse splits files as kubectl does, but goes on after a bad document, so that each defect has a file and a line.
func Parse(files ...File) []Document {
	var documents []Document
	for _, f := range files {
		if webPage.MatchString(f.Text) {
			problem := "is a web page, not a manifest: download the raw file, not the page that shows it"
			documents = append(documents, Document{Document: evidence.Document{File: f.Name, Line: 1, Problem: problem}})
			continue
		}
		line := 1
		for i, text := range separator.Split(f.Text, -1) {
			documents = append(documents, piece{File: File{f.Name, text}, line: line, mayBeJSON: i == 0}.decode()...)
			line += strings.Count(text, "\n") + 1
		}
	}
	return documents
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
		text := "# Source\n" + texts[key] + "\n"
		documents = append(documents, piece{File: File{f.Name, text}, line: line - 1, hooks: true}.decode()...)
		rest, line = after, line+strings.Count(texts[key], "\n")
	}
	return documents
}

var hookEvents = []release.HookEvent{
	release.HookPreInstall, release.HookPostInstall, release.HookPreUpgrade, release.HookPostUpgrade, release.HookPreRollback,
	release.HookPostRollback, release.HookPreDelete, release.HookPostDelete, release.HookTest, "test-success",
}

// hooksOf lists a document's events. Helm drops a document that has one which it does not know, such as Helm 2's crd-install.
func hooksOf(content any) (events []string, known bool) {
	fields, _ := content.(map[string]any)
	metadata, _ := fields["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	value, isHook := annotations[release.HookAnnotation]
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
