package spec

import (
	"cmp"
	"slices"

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

func (r Release) localPaths() (paths []string) {
	for _, s := range r.Sources() {
		if s.Path != "" {
			paths = append(paths, s.Path)
		}
	}
	return paths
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
