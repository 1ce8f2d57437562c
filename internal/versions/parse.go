package versions

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

var (
	versionPattern = regexp.MustCompile(`^v?1\.([1-9]\d{0,2})(\.(x|\*|\d+))?$`)
	stagePattern   = regexp.MustCompile(`^((alpha|beta|rc)\.\d+)?$`)
	rangeDash      = regexp.MustCompile(`\s*[-–]\s*`)
)

// Parse reads a list of versions and ranges, such as "1.23,1.30-1.34", "1.29+" or "latest".
// "v1.30", "1.30.x" and "1.30.2" all stand for 1.30. A range may start before the oldest release.
func Parse(text string) (Set, error) { return parser{}.parse(text) }

// ParseAny is like Parse, but a release or a pre-release after the table may be named too, such as "1.50" or "v1.50.0-rc.1".
// A whole version stands for itself unless the table pins an image for it. "latest" and "+" still end with the table.
func ParseAny(text string) (Set, error) { return parser{beyond: true}.parse(text) }

// ParseClaim is like Parse, for a claim or a condition: what ends in "latest" or "+" holds for every later minor too.
func ParseClaim(text string) (Set, error) { return parser{open: true}.parse(text) }

// A minor that is further than this beyond the table, about five years, is taken for a slip of the finger.
const furthest = 15

type parser struct {
	beyond, open bool
}

func (p parser) parse(text string) (Set, error) {
	var set Set
	for item := range strings.FieldsSeq(strings.ReplaceAll(rangeDash.ReplaceAllString(text, "-"), ",", " ")) {
		more, err := p.parseItem(strings.ToLower(item))
		if err != nil {
			return nil, err
		}
		for _, r := range set {
			if at := slices.IndexFunc(more, func(m Kubernetes) bool { return m.Minor == r.Minor && m != r }); at >= 0 {
				return nil, fmt.Errorf("%s and %s are both %s, and a run has one release of each minor", r.Version, more[at].Version, r)
			}
		}
		set = set.Union(more)
	}
	if len(set) == 0 {
		return nil, errors.New("no Kubernetes version is given")
	}
	return set, nil
}

func (p parser) parseItem(item string) (set Set, err error) {
	whole, err := semver.StrictNewVersion(strings.TrimPrefix(item, "v"))
	if err == nil && p.beyond && stagePattern.MatchString(whole.Prerelease()) {
		return p.parseWhole(whole)
	}
	from, to, err := p.parseRange(item)
	if err != nil {
		return nil, err
	}
	for minor := from; minor <= to; minor++ {
		set = append(set, Of(minor))
	}
	if p.open && (strings.HasSuffix(item, "+") || strings.HasSuffix(item, "latest")) {
		next := Of(to + 1)
		next.Onward = true
		set = append(set, next)
	}
	return set, nil
}

func (p parser) parseWhole(whole *semver.Version) (Set, error) {
	minor, err := p.parseMinor(fmt.Sprintf("%d.%d.%d", whole.Major(), whole.Minor(), whole.Patch()), false)
	if err != nil {
		return nil, err
	}
	release := Of(minor)
	if release.Pinned() && whole.Prerelease() == "" {
		return Set{release}, nil
	}
	version, _, _ := strings.Cut(whole.String(), "+")
	return Set{release.at("v" + version)}, nil
}

func (p parser) parseRange(item string) (from, to int, err error) {
	first, last, isRange := strings.Cut(item, "-")
	if start, open := strings.CutSuffix(item, "+"); open {
		first = start
		last = "latest"
		isRange = true
	}
	if !isRange {
		from, err = p.parseMinor(item, false)
		return from, from, err
	}
	if first == "" || last == "" {
		return 0, 0, fmt.Errorf("the range %q lacks an end: write it like 1.30-1.34 or 1.30+", item)
	}
	if from, err = p.parseMinor(first, true); err != nil {
		return 0, 0, err
	}
	if to, err = p.parseMinor(last, false); err != nil {
		return 0, 0, err
	}
	switch {
	case from > to && last == "latest":
		return 0, 0, fmt.Errorf("the range %s is empty, since it ends at %s; did you mean %s?", item, Latest(), first)
	case from > to:
		return 0, 0, fmt.Errorf("the range %s runs backwards; did you mean %s-%s?", item, last, first)
	}
	return from, to, nil
}

func (p parser) parseMinor(text string, startsRange bool) (int, error) {
	oldest, latest := table[0], Latest()
	if text == "latest" {
		return latest.Minor, nil
	}
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("%q is not a Kubernetes version: write one like %s, a range like %s-%[2]s, or latest", text, latest, oldest)
	}
	minor, err := strconv.Atoi(match[1])
	if err != nil {
		return 0, err
	}
	known := func(m int) bool { return oldest.Minor <= m && m <= latest.Minor }
	newer := latest.Minor < minor && minor <= latest.Minor+furthest
	advice := fmt.Sprintf("did you mean 1.%d?", min(max(minor, oldest.Minor), latest.Minor))
	switch {
	case known(minor), newer && p.beyond:
		return minor, nil
	case known(minor * 10): // A tool that read 1.30 as a number has dropped the zero.
		advice = fmt.Sprintf("did you mean 1.%d?", minor*10)
	case startsRange && minor < oldest.Minor:
		return oldest.Minor, nil
	case newer:
		advice = fmt.Sprintf("to try it, give --k8s 1.%d; a claim such as %s+ covers it", minor, latest)
	}
	return 0, fmt.Errorf("unknown Kubernetes version %s (Seatrial has %s to %s); %s", text, oldest, latest, advice)
}
