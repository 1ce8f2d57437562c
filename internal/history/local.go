package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/spec"
)

// A project is an add-on's paths in a checkout.
type project struct {
	*workTree
	// names are its sources, and inputs all that those lead to in the checkout.
	names, inputs []string
	// chart is nil unless the add-on is a chart's folder.
	chart *manifest.Chart
}

func (h *history) LastRelease(paths, inputs []string) (spec.Previous, error) {
	key := strings.Join(paths, "\x00")
	return h.releases.Do(h.ctx, key, func(context.Context) (spec.Previous, error) { return h.lastRelease(paths, inputs) })
}

func (h *history) lastRelease(paths, inputs []string) (none spec.Previous, err error) {
	p, err := h.openProject(paths, inputs)
	if err != nil {
		return none, err
	}
	if p.isShallow() { // It may have an older tag, and lack the last.
		return none, errors.New(fetchAdvice)
	}
	tags, err := h.tags.Do(h.ctx, p.top, p.listTags)
	if err != nil {
		return none, err
	}
	release, err := p.releaseBefore(tags)
	return release, cmp.Or(p.err, err)
}

// releaseBefore returns the last release that a tag marks, or else the one that a chart's version shows.
func (p project) releaseBefore(tags []tag) (none spec.Previous, err error) {
	last, own := p.lastTagged(tags)
	switch {
	case last != nil:
		return p.releaseAt(last.commit, last.name, spec.Previous{Name: last.name, Version: last.version.Original()})
	case own != nil:
		none.None = own.name + " is the release under test, and no tag marks an earlier one"
	default:
		none.None = "no git tag marks an earlier release"
	}
	if p.chart == nil {
		return none, nil
	}
	current := p.chart.Semver()
	if own != nil { // The work tree's version may have been written by the release job.
		if current = p.versionAt(own.commit); current == nil {
			return none, nil
		}
	}
	return p.beforeVersionBump(current, none)
}

func (h *history) openProject(paths, inputs []string) (p project, err error) {
	if p.workTree, err = h.workTreeOf(paths[0]); err != nil {
		return p, err
	}
	for _, path := range paths {
		name, err := p.relative(path)
		if err != nil {
			return p, err
		}
		p.names = append(p.names, name)
	}
	p.inputs = slices.Clone(p.names)
	for _, input := range inputs {
		if name, err := filepath.Rel(p.top, input); err == nil && filepath.IsLocal(name) {
			p.inputs = append(p.inputs, filepath.ToSlash(name))
		}
	}
	if text, err := os.ReadFile(filepath.Join(paths[0], "Chart.yaml")); err == nil {
		p.chart = new(manifest.ParseChart(string(text)))
	}
	return p, nil
}

// namesAt returns where the sources were at a commit, with "" for one that was not there yet. It returns nil if none was.
func (p project) namesAt(commit string) []string {
	names := lists.Map(p.names, func(name string) string {
		if p.hasSource(commit, name) {
			return name
		}
		if old := p.movedFrom(commit, name); old != "" && p.hasSource(commit, old) {
			return old
		}
		return ""
	})
	if strings.Join(names, "") == "" {
		return nil
	}
	return names
}

func (p project) hasSource(commit, name string) bool {
	if p.chart != nil {
		name = path.Join(name, "Chart.yaml")
	}
	return p.has(commit, name)
}

// versionAt returns the chart's version at a commit, or nil if it had none.
func (p project) versionAt(commit string) *semver.Version {
	names := p.namesAt(commit)
	if names == nil {
		return nil
	}
	return new(manifest.ParseChart(string(p.read(commit, path.Join(names[0], "Chart.yaml"))))).Semver()
}

// releaseAt gives a release the sources of a commit, which users know as ref.
func (p project) releaseAt(commit, ref string, release spec.Previous) (spec.Previous, error) {
	names := p.namesAt(commit)
	release.Sources = make([]spec.Source, len(names))
	for i, name := range names {
		if name != "" {
			release.Sources[i] = spec.Source{Git: p.top, Ref: ref, Dir: name}
		}
	}
	if err := p.complete(commit); err != nil {
		return release, fmt.Errorf("%w: this clone is partial, and lacks files of %s: %w", ErrFetch, release.Name, err)
	}
	return release, nil
}

// beforeVersionBump returns the chart at the last commit at which it had a lower version than current, or else none.
func (p project) beforeVersionBump(current *semver.Version, none spec.Previous) (spec.Previous, error) {
	if current == nil {
		return none, errors.New("no tag marks a release, and Chart.yaml has no valid version to compare with earlier ones")
	}
	head := p.git("rev-parse", "HEAD")
	// A version lasts until the parent of the next commit that edits the file.
	parents := p.git("log", "--first-parent", "--follow", "--format=%P", "--", path.Join(p.names[0], "Chart.yaml"))
	for line := range strings.Lines(head + strings.TrimSpace(parents)) {
		commit, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if old := p.versionAt(commit); old != nil && old.Prerelease() == "" && old.LessThan(current) {
			name := fmt.Sprintf("%s (commit %.7s)", old.Original(), commit)
			return p.releaseAt(commit, commit, spec.Previous{Name: name, Version: old.Original()})
		}
	}
	none.None += ", and Chart.yaml never had a lower version"
	return none, nil
}
