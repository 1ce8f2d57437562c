package spec

import (
	"cmp"
	"errors"
	"slices"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/manifest"
)

// previousRelease stands in upgradeFrom for the version of the last release.
const previousRelease = "previous"

func (s source) asksForPrevious() bool {
	return s.Version == previousRelease || s.Ref == previousRelease
}

func (c content) asksForPrevious() bool {
	return c.Version == previousRelease || slices.ContainsFunc(c.list(), source.asksForPrevious)
}

// findPrevious replaces "previous" with a release: one that was published if a source has versions, or else one from git.
func (l *library) findPrevious(at position, own content, current resolved) (_ content, last Previous, err error) {
	if l.history == nil {
		return own, last, at.errorf("%w", errNoHistory)
	}
	own.sources = own.each(source.unpinned)
	published := own.list()
	if !own.given() {
		published = current.active.versioned().list()
	}
	switch i := slices.IndexFunc(published, source.takesVersion); {
	case i >= 0:
		var checkout string
		if chart := current.release.Chart; chart != nil {
			checkout = chart.Path
		}
		last, err = l.history.LastPublished(published[i].Source, current.ownVersion(), checkout)
	case len(published) > 0, current.release.Command != nil, current.release.localPaths() == nil:
		return own, last, at.errorf("the releases of this source cannot be listed: give a version in place of previous")
	default:
		paths := current.release.localPaths()
		last, err = l.history.LastRelease(paths, l.withReferences(paths...))
		own.sources = releasedSources(at, current.release, last.Sources)
	}
	if err != nil {
		return own, last, at.errorf("finding the previous release of %s: %w", current.release.Name, err)
	}
	own.Version = last.Version
	return own, last, nil
}

// ownVersion returns the version under test: that of a local chart, or else the one that the matrix gives.
func (r resolved) ownVersion() string {
	chart := r.release.Chart
	switch {
	case r.release.Command != nil:
		return r.version
	case chart == nil:
		return cmp.Or(r.version, r.release.Sources()[0].Ref)
	case chart.Path != "":
		return cmp.Or(manifest.ReadChart(chart.Path).Version, r.version)
	}
	return cmp.Or(chart.Version, chart.Ref, r.version)
}

func (r Release) localPaths() []string {
	return lists.Without(lists.Map(r.Sources(), func(s Source) string { return s.Path }), []string{""})
}

// releasedSources puts what was found in git in the place of the release's local sources. Manifests at an address stay as they are.
func releasedSources(at position, current Release, found []Source) (old sources) {
	switch {
	case len(found) == 0:
	case current.Chart != nil:
		old.Chart = &source{at, found[0]}
	case current.Kustomize != nil:
		old.Kustomize = &source{at, found[0]}
	default:
		for _, s := range current.Manifests {
			if s.Path != "" {
				s = found[0]
				found = found[1:]
			}
			if s != (Source{}) {
				old.Manifests = append(old.Manifests, source{at, s})
			}
		}
	}
	return old
}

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

var errNoHistory = errors.New("this needs the project's history, and the selection has no way to read it")
