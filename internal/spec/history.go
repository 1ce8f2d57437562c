package spec

import "errors"

// A History answers the questions of a plan that need git or a chart repository, which this package never asks itself.
type History interface {
	// Changes compares the work tree that holds a file or folder with the commit at which it left ref.
	Changes(path, ref string) (Changes, error)
	// LastRelease returns local paths as they were in the last release in git, and that release's version.
	// The source of a path that the release lacks is empty. There are none where nothing has been released yet.
	LastRelease(paths []string) (sources []Source, version string, err error)
	// VersionBefore returns the last published version of a source before version, or before the newest if that is empty.
	VersionBefore(s Source, version string) (string, error)
}

// Changes are the differences between a work tree and an earlier commit.
type Changes struct {
	// Paths are the files that were added, changed or removed. They are absolute, with no symbolic link in their folders.
	Paths []string
	// Before returns what one of the files held at that commit, or nil if it was not there.
	Before func(path string) ([]byte, error)
}

var errNoHistory = errors.New("this needs the project's history, and the selection has no way to read it")
