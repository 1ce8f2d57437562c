package source

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// reportNames are what a run writes into its --out folder.
var reportNames = []string{"report.json", "report.json.old", "junit.xml", "summary.md", "compatibility.md", "index.html", "cells"}

// holdsReport reports whether dir is the --out folder of a run, which may have ended early or still be going.
func holdsReport(dir string) bool {
	folder := os.DirFS(dir)
	has := func(pattern string) bool {
		matches, _ := fs.Glob(folder, pattern) // Only a malformed pattern is an error.
		return len(matches) > 0
	}
	finished := has("report.json") && has("compatibility.md")
	return finished || has("report.json.old") || has("cells/*/evidence.json")
}

// isReport reports whether name, a file or folder directly or deeper below root, is the output of a run.
// Where root itself is an --out folder, that goes only for the names that a run writes.
func isReport(root, name string) bool {
	if slices.Contains(reportNames, name) && holdsReport(root) {
		return true
	}
	return holdsReport(filepath.Join(root, name))
}

// InReport reports whether the file with this slash-separated name below Path was written by this run or another.
func (l Local) InReport(name string) bool {
	if l.Out != "" && strings.HasPrefix(name, l.Out) {
		return true
	}
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if isReport(l.Path, name) {
			return true
		}
	}
	return false
}
