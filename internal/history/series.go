package history

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A series is the tags that one thing is released under, the highest first.
type series struct {
	tags []tag
	// ofChart is set where the tags name the chart, so that their versions are the chart's.
	ofChart bool
	// covers lists the files and folders that they are releases of.
	covers []string
}

// tagSeries lists the ways in which the add-on is tagged, the most specific first: mine-1.2.3, helm-chart-1.2.3, v1.2.3.
func (p project) tagSeries(tags []tag) (all []series) {
	add := func(ofChart bool, includes func(tag) bool) {
		s := series{ofChart: ofChart, covers: p.inputs}
		s.tags = slices.DeleteFunc(slices.Clone(tags), func(t tag) bool { return !includes(t) })
		if !ofChart && len(all) == 0 { // The project is released as a whole, with the source of its images.
			s.covers = []string{"."}
		}
		if len(s.tags) > 0 {
			all = append(all, s)
		}
	}
	if p.chart == nil {
		add(false, func(t tag) bool { return t.prefix == "" || subject(t.prefix) == subject(filepath.Base(p.top)) })
		return all
	}
	names := []string{subject(path.Base(p.names[0])), subject(p.names[0]), subject(p.chart.Name)}
	add(true, func(t tag) bool { return subject(t.prefix) != "" && slices.Contains(names, subject(t.prefix)) })
	add(true, func(t tag) bool { return t.prefix != "" && subject(t.prefix) == "" })
	add(false, func(t tag) bool { return t.prefix == "" })
	return all
}

// lastTagged returns the tag of the last release, and that of the release under test. Either may be nil.
func (p project) lastTagged(ctx context.Context, tags []tag) (last, own *tag, err error) {
	for _, s := range p.tagSeries(tags) {
		found, itself, err := p.lastIn(ctx, s)
		if err != nil {
			return nil, nil, err
		}
		if own == nil {
			own = itself
		}
		if found == nil {
			continue
		}
		later := last == nil
		if !later {
			if later, err = p.supersedes(ctx, s, *found, *last); err != nil {
				return nil, nil, err
			}
		}
		if later {
			last = found
		}
	}
	return last, own, nil
}

// lastIn returns the highest release of a series that came before the one under test, and the tag of that one.
func (p project) lastIn(ctx context.Context, s series) (last, own *tag, err error) {
	for _, t := range s.tags {
		if !t.atHead() {
			continue
		}
		if itself, err := p.isUnderTest(ctx, s, t); err != nil {
			return nil, nil, err
		} else if itself {
			own = &t
		}
	}
	for _, t := range s.tags {
		if !t.isRelease() || own != nil && !t.version.LessThan(own.version) {
			continue
		}
		if own == nil {
			if before, err := p.cameBefore(ctx, s, t); err != nil {
				return nil, nil, err
			} else if !before {
				continue
			}
			if itself, err := p.isUnderTest(ctx, s, t); err != nil {
				return nil, nil, err
			} else if itself {
				own = &t
				continue
			}
		}
		if names, err := p.namesAt(ctx, t.commit); names == nil { // The add-on is newer than this series.
			return nil, own, err
		}
		return &t, own, nil
	}
	return nil, own, nil
}

// isUnderTest reports whether the work tree is the release that a tag marks.
// A release job may have written the tag's version into it.
func (p project) isUnderTest(ctx context.Context, s series, t tag) (bool, error) {
	if t.atHead() && p.isDetached(ctx) { // as CI checks out a tag
		return true, nil
	}
	untracked, err := p.untracked(ctx, p.inputs...)
	if err != nil {
		return false, err
	}
	changed, err := p.differences(ctx, t.commit, s.covers...)
	if err != nil || len(changed) == 0 {
		return len(untracked) == 0, err
	}
	added, removed, err := p.changedLines(ctx, t.commit, s.covers...)
	stamps := slices.DeleteFunc(slices.Clone(added), func(line string) bool {
		return !strings.Contains(line, strings.TrimPrefix(t.version.Original(), "v"))
	})
	// A line that had the version before was edited for another reason.
	had := strings.Count(strings.Join(removed, ""), strings.TrimPrefix(t.version.Original(), "v"))
	onlyStamps := len(stamps) == len(added) && len(removed) == len(added) && len(untracked) == 0
	return len(stamps) > had && (t.atHead() || onlyStamps), err
}

// cameBefore reports whether users had a release before the one under test. Its tag may be on a release branch.
func (p project) cameBefore(ctx context.Context, s series, t tag) (bool, error) {
	if t.reached {
		return true, nil
	}
	i := slices.IndexFunc(s.tags, func(t tag) bool { return t.reached && t.isRelease() })
	if i < 0 {
		return !t.ahead, nil
	}
	base := s.tags[i]
	// A chart that is numbered as its tags are, and has moved on from the last of them, says which release it will be.
	if current := p.chart.Semver(); current != nil && current.GreaterThan(base.version) {
		tagged, err := p.versionAt(ctx, t.commit)
		if err != nil {
			return false, err
		}
		if tagged != nil && tagged.Equal(t.version) {
			return t.version.LessThan(core(current)) || t.version.Equal(core(current)) && !t.ahead, nil
		}
	}
	if t.ahead {
		return false, nil
	}
	sameLine := t.version.Major() == base.version.Major() && t.version.Minor() == base.version.Minor()
	if sameLine || t.version.LessThan(base.version) {
		return true, nil
	}
	// A branch that has had a release of its own since it left the tag's is that of an older line.
	fork, _ := p.git(ctx, "merge-base", t.commit, "HEAD") // A tag of an unrelated history has none.
	if fork == "" {
		return false, nil
	}
	since, err := p.git(ctx, "rev-list", "--max-count=1", strings.TrimSpace(fork), "--not", base.commit)
	return since != "", err
}

// supersedes reports whether a tag of a less specific series is a later release of the chart than last.
// It is where the project has given up the more specific tags, and not where it releases its program apart from its chart.
func (p project) supersedes(ctx context.Context, s series, t, last tag) (bool, error) {
	inStep := slices.ContainsFunc(s.tags, func(twin tag) bool { return twin.commit == last.commit && twin.version.Equal(last.version) })
	if s.ofChart || inStep {
		return t.version.GreaterThan(last.version), nil
	}
	tagged, err := p.versionAt(ctx, t.commit)
	if tagged == nil || !tagged.GreaterThan(last.version) {
		return false, err
	}
	current := p.chart.Semver()
	return tagged.Equal(t.version) || current != nil && tagged.LessThan(current), nil
}
