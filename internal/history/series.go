package history

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/lists"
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
		s := series{tags: lists.Filter(tags, includes), ofChart: ofChart, covers: p.inputs}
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
func (p project) lastTagged(tags []tag) (last, own *tag) {
	for _, s := range p.tagSeries(tags) {
		found, itself := p.lastIn(s)
		own = cmp.Or(own, itself)
		if found != nil && (last == nil || p.supersedes(s, *found, *last)) {
			last = found
		}
	}
	return last, own
}

// lastIn returns the highest release of a series that came before the one under test, and the tag of that one.
func (p project) lastIn(s series) (last, own *tag) {
	for _, t := range s.tags {
		if t.atHead() && p.isUnderTest(s, t) {
			own = &t
		}
	}
	for _, t := range s.tags {
		switch {
		case !t.isRelease(), own != nil && !t.version.LessThan(own.version), own == nil && !p.cameBefore(s, t):
		case own == nil && p.isUnderTest(s, t):
			own = &t
		case p.namesAt(t.commit) == nil: // The add-on is newer than this series.
			return nil, own
		default:
			return &t, own
		}
	}
	return nil, own
}

// isUnderTest reports whether the work tree is the release that a tag marks.
// A release job may have written the tag's version into it.
func (p project) isUnderTest(s series, t tag) bool {
	if t.atHead() && p.isDetached() { // as CI checks out a tag
		return true
	}
	untracked := p.untracked(p.inputs...)
	if len(p.differences(t.commit, s.covers...)) == 0 {
		return len(untracked) == 0
	}
	added, removed := p.changedLines(t.commit, s.covers...)
	version := strings.TrimPrefix(t.version.Original(), "v")
	stamps := lists.Filter(added, func(line string) bool { return strings.Contains(line, version) })
	// A line that had the version before was edited for another reason.
	had := strings.Count(strings.Join(removed, ""), version)
	onlyStamps := len(stamps) == len(added) && len(removed) == len(added) && len(untracked) == 0
	return len(stamps) > had && (t.atHead() || onlyStamps)
}

// cameBefore reports whether users had a release before the one under test. Its tag may be on a release branch.
func (p project) cameBefore(s series, t tag) bool {
	if t.reached {
		return true
	}
	i := slices.IndexFunc(s.tags, func(t tag) bool { return t.reached && t.isRelease() })
	if i < 0 {
		return !t.ahead
	}
	base := s.tags[i]
	// A chart that is numbered as its tags are, and has moved on from the last of them, says which release it will be.
	if current := p.chart.Semver(); current != nil && current.GreaterThan(base.version) {
		if tagged := p.versionAt(t.commit); tagged != nil && tagged.Equal(t.version) {
			return t.version.LessThan(core(current)) || t.version.Equal(core(current)) && !t.ahead
		}
	}
	if t.ahead {
		return false
	}
	sameLine := t.version.Major() == base.version.Major() && t.version.Minor() == base.version.Minor()
	if sameLine || t.version.LessThan(base.version) {
		return true
	}
	// A branch that has had a release of its own since it left the tag's is that of an older line.
	fork, _ := p.try("merge-base", t.commit, "HEAD") // A tag of an unrelated history has none.
	return fork != "" && p.git("rev-list", "--max-count=1", strings.TrimSpace(fork), "--not", base.commit) != ""
}

// supersedes reports whether a tag of a less specific series is a later release of the chart than last.
// It is where the project has given up the more specific tags, and not where it releases its program apart from its chart.
func (p project) supersedes(s series, t, last tag) bool {
	inStep := slices.ContainsFunc(s.tags, func(twin tag) bool { return twin.commit == last.commit && twin.version.Equal(last.version) })
	if s.ofChart || inStep {
		return t.version.GreaterThan(last.version)
	}
	tagged := p.versionAt(t.commit)
	if tagged == nil || !tagged.GreaterThan(last.version) {
		return false
	}
	current := p.chart.Semver()
	return tagged.Equal(t.version) || current != nil && tagged.LessThan(current)
}
