package spec

import "errors"

// A History answers the questions of a plan that need git or a chart repository, which this package never asks itself.
type History interface {
	// Changes compares the work tree that holds a file or folder with the commit at which it left ref.
	Changes(path, ref string) (Changes, error)
	// LastRelease finds the last release of local paths in git. Inputs are all the files and folders that they lead to.
	LastRelease(paths, inputs []string) (Previous, error)
	// LastPublished finds the last release of a source before version, or before the newest if that is empty.
	// Checkout is the folder of the chart under test, if it is a local one.
	LastPublished(s Source, version, checkout string) (Previous, error)
}

// Previous is the last release that users have.
type Previous struct {
	// Name is what they know it by, such as its tag.
	Name    string
	Version string
	// Sources has the local paths as they were released. The source of a path that the release lacks is empty.
	Sources []Source
	// None says why there is no such release. The other fields are then empty.
	None string
}

// Changes are the differences between a work tree and an earlier commit.
type Changes struct {
	// Paths are the files that were added, changed or removed. They are absolute, with no symbolic link in their folders.
	Paths []string
	// Ignored are the files and folders that git ignores, and Top is the work tree's folder. Git cannot tell whether
	// those have changed, or anything outside it.
	Ignored []string
	Top     string
	// Before returns what one of the files held at that commit, or nil if it was not there.
	Before func(path string) ([]byte, error)
}

var errNoHistory = errors.New("this needs the project's history, and the selection has no way to read it")
