package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/spec"
)

// A project is an add-on's paths in a checkout.
type project struct {
	workTree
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
	if p.isShallow(h.ctx) { // It may have an older tag, and lack the last.
		return none, errors.New(fetchAdvice)
	}
	tags, err := h.tags.Do(h.ctx, p.top, func(context.Context) ([]tag, error) { return p.tags(h.ctx) })
	if err != nil {
		return none, err
	}
	last, own, err := p.lastTagged(h.ctx, tags)
	switch {
	case err != nil:
		return none, err
	case last != nil:
		return p.releaseAt(h.ctx, last.commit, last.name, spec.Previous{Name: last.name, Version: last.version.Original()})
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
		if current, err = p.versionAt(h.ctx, own.commit); current == nil {
			return none, err
		}
	}
	return p.beforeVersionBump(h.ctx, current, none)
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
func (p project) namesAt(ctx context.Context, commit string) ([]string, error) {
	names := make([]string, len(p.names))
	for i, name := range p.names {
		has, err := p.hasSource(ctx, commit, name)
		if err == nil && !has {
			if name, err = p.movedFrom(ctx, commit, name); err == nil && name != "" {
				has, err = p.hasSource(ctx, commit, name)
			}
		}
		if err != nil {
			return nil, err
		}
		if has {
			names[i] = name
		}
	}
	if strings.Join(names, "") == "" {
		return nil, nil
	}
	return names, nil
}

func (p project) hasSource(ctx context.Context, commit, name string) (bool, error) {
	if p.chart != nil {
		name = path.Join(name, "Chart.yaml")
	}
	return p.has(ctx, commit, name)
}

// versionAt returns the chart's version at a commit, or nil if it had none.
func (p project) versionAt(ctx context.Context, commit string) (*semver.Version, error) {
	names, err := p.namesAt(ctx, commit)
	if names == nil {
		return nil, err
	}
	text, err := p.read(ctx, commit, path.Join(names[0], "Chart.yaml"))
	return new(manifest.ParseChart(string(text))).Semver(), err
}

// releaseAt gives a release the sources of a commit, which users know as ref.
func (p project) releaseAt(ctx context.Context, commit, ref string, release spec.Previous) (spec.Previous, error) {
	names, err := p.namesAt(ctx, commit)
	if err != nil {
		return release, err
	}
	release.Sources = make([]spec.Source, len(names))
	for i, name := range names {
		if name != "" {
			release.Sources[i] = spec.Source{Git: p.top, Ref: ref, Dir: name}
		}
	}
	if err := p.complete(ctx, commit); err != nil {
		return release, fmt.Errorf("%w: this clone is partial, and lacks files of %s: %w", ErrFetch, release.Name, err)
	}
	return release, nil
}

// beforeVersionBump returns the chart at the last commit at which it had a lower version than current, or else none.
func (p project) beforeVersionBump(ctx context.Context, current *semver.Version, none spec.Previous) (spec.Previous, error) {
	if current == nil {
		return none, errors.New("no tag marks a release, and Chart.yaml has no valid version to compare with earlier ones")
	}
	head, err := p.git(ctx, "rev-parse", "HEAD")
	if err != nil {
		return none, err
	}
	// A version lasts until the parent of the next commit that edits the file.
	parents, err := p.git(ctx, "log", "--first-parent", "--follow", "--format=%P", "--", path.Join(p.names[0], "Chart.yaml"))
	if err != nil {
		return none, err
	}
	for line := range strings.Lines(head + strings.TrimSpace(parents)) {
		commit, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		old, err := p.versionAt(ctx, commit)
		if err != nil {
			return none, err
		}
		if old != nil && old.Prerelease() == "" && old.LessThan(current) {
			name := fmt.Sprintf("%s (commit %.7s)", old.Original(), commit)
			return p.releaseAt(ctx, commit, commit, spec.Previous{Name: name, Version: old.Original()})
		}
	}
	none.None += ", and Chart.yaml never had a lower version"
	return none, nil
}
