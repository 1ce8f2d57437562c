package history

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/spec"
)

// A release is an add-on's paths at an earlier revision. It has no sources where there is no such revision.
type release struct {
	sources []spec.Source
	version string
}

// A project is an add-on's paths in a checkout.
type project struct {
	workTree
	names []string
	// chart is nil unless the add-on is a chart's folder.
	chart *chart
}

type chart struct{ Name, Version string }

// parseChart leaves it to the install to say what is wrong with a Chart.yaml.
func parseChart(text []byte) *chart {
	var c chart
	_ = yaml.Unmarshal(text, &c)
	return &c
}

func (h *history) LastRelease(paths []string) ([]spec.Source, string, error) {
	r, err := remember(h.releases, strings.Join(paths, "\x00"), func() (release, error) { return h.lastRelease(paths) })
	return r.sources, r.version, err
}

func (h *history) lastRelease(paths []string) (r release, err error) {
	p, err := openProject(h.ctx, paths)
	if err != nil {
		return r, err
	}
	tags, err := remember(h.tags, p.workTree, func() ([]tag, error) {
		names, err := p.git(h.ctx, "for-each-ref", "--merged=HEAD", "--format=%(refname:strip=2)", "refs/tags")
		return releaseTags(strings.Fields(names)), err
	})
	if err != nil {
		return r, err
	}
	if r, err = p.lastTagged(h.ctx, tags); err != nil || r.sources != nil {
		return r, err
	}
	if p.isShallow(h.ctx) {
		return r, errors.New(fetchAdvice)
	}
	if p.chart == nil {
		return r, nil
	}
	return p.beforeVersionBump(h.ctx)
}

func openProject(ctx context.Context, paths []string) (p project, err error) {
	if p.workTree, err = workTreeOf(ctx, paths[0]); err != nil {
		return p, err
	}
	for _, path := range paths {
		name, err := p.relative(path)
		if err != nil {
			return p, err
		}
		p.names = append(p.names, name)
	}
	if text, err := os.ReadFile(filepath.Join(paths[0], "Chart.yaml")); err == nil {
		p.chart = parseChart(text)
	}
	return p, nil
}

// A series is the tags that one thing is released under.
type series struct {
	includes func(tag) bool
	// covers is the folder that they are releases of.
	covers string
}

// tagSeries lists the ways in which the add-on may be tagged, the most specific first: mine-1.2.3, helm-chart-1.2.3, v1.2.3.
func (p project) tagSeries() []series {
	plain := series{func(t tag) bool { return t.prefix == "" }, "."}
	names := []string{subject(path.Base(p.names[0])), subject(p.names[0])}
	if p.chart == nil {
		named := func(t tag) bool {
			return t.prefix != "" && subject(t.prefix) == subject(filepath.Base(string(p.workTree)))
		}
		return []series{plain, {named, "."}}
	}
	names = append(names, subject(p.chart.Name))
	return []series{
		{func(t tag) bool { return subject(t.prefix) != "" && slices.Contains(names, subject(t.prefix)) }, p.names[0]},
		{func(t tag) bool { return t.prefix != "" && subject(t.prefix) == "" }, p.names[0]},
		plain,
	}
}

// lastTagged returns the highest release that is not the one under test.
func (p project) lastTagged(ctx context.Context, tags []tag) (release, error) {
	for _, s := range p.tagSeries() {
		for _, t := range tags {
			if !s.includes(t) {
				continue
			}
			changed, err := p.differences(ctx, t.ref(), s.covers)
			if err != nil {
				return release{}, err
			}
			if len(changed) == 0 {
				continue
			}
			sources, err := p.sourcesAt(ctx, t.ref(), t.name)
			if err != nil || sources != nil {
				return release{sources, t.version.Original()}, err
			}
			break // The add-on is newer than this series.
		}
	}
	return release{}, nil
}

// sourcesAt returns the paths at a revision, which users know as ref. It returns nil if the revision has none of them.
func (p project) sourcesAt(ctx context.Context, revision, ref string) ([]spec.Source, error) {
	sources := make([]spec.Source, len(p.names))
	var found bool
	for i, name := range p.names {
		marker := name
		if p.chart != nil {
			marker = path.Join(name, "Chart.yaml")
		}
		has, err := p.has(ctx, revision, marker)
		if err != nil {
			return nil, err
		}
		if has {
			sources[i], found = spec.Source{Git: string(p.workTree), Ref: ref, Dir: name}, true
		}
	}
	if !found {
		return nil, nil
	}
	return sources, nil
}

// beforeVersionBump returns the chart at the last commit at which it had a lower version.
func (p project) beforeVersionBump(ctx context.Context) (release, error) {
	current, err := semver.NewVersion(p.chart.Version)
	if err != nil {
		return release{}, errors.New("no tag marks a release, and Chart.yaml has no valid version to compare with earlier ones")
	}
	file := path.Join(p.names[0], "Chart.yaml")
	head, err := p.git(ctx, "rev-parse", "HEAD")
	if err != nil {
		return release{}, err
	}
	// A version lasts until the parent of the next commit that edits the file.
	parents, err := p.git(ctx, "log", "--first-parent", "--format=%P", "--", file)
	if err != nil {
		return release{}, err
	}
	for line := range strings.Lines(head + strings.TrimSpace(parents)) {
		commit, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		text, err := p.read(ctx, commit, file)
		if err != nil {
			return release{}, err
		}
		if old, err := semver.NewVersion(parseChart(text).Version); err == nil && old.Prerelease() == "" && old.LessThan(current) {
			sources, err := p.sourcesAt(ctx, commit, commit)
			return release{sources, old.Original()}, err
		}
	}
	return release{}, nil
}
