package versions

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	versionPattern = regexp.MustCompile(`^v?1\.([1-9]\d{0,2})(\.(x|\*|\d+))?$`)
	rangeDash      = regexp.MustCompile(`\s*[-–]\s*`)
)

// Parse reads a list of versions and ranges, such as "1.23,1.30-1.34", "1.29+" or "latest".
// "v1.30", "1.30.x" and "1.30.2" all stand for 1.30. A range may start before the oldest release.
func Parse(text string) (Set, error) { return parser{newest: Latest()}.parse(text) }

// ParseWithCandidate is like Parse, but the Candidate may be named too. "latest" and "+" still end before it.
func ParseWithCandidate(text string) (Set, error) { return parser{newest: Candidate()}.parse(text) }

// ParseClaim is like Parse, for a claim or a condition: what ends in "latest" or "+" holds for the Candidate too.
func ParseClaim(text string) (Set, error) { return parser{newest: Latest(), open: true}.parse(text) }

type parser struct {
	// newest is the last release that can be named.
	newest Kubernetes
	open   bool
}

func (p parser) parse(text string) (Set, error) {
	var set Set
	for item := range strings.FieldsSeq(strings.ReplaceAll(rangeDash.ReplaceAllString(text, "-"), ",", " ")) {
		from, to, err := p.parseRange(item)
		if err != nil {
			return nil, err
		}
		if p.open && (strings.HasSuffix(item, "+") || strings.HasSuffix(strings.ToLower(item), "latest")) {
			to = Candidate().Minor
		}
		set = set.Union(withCandidate()[from-table[0].Minor : to-table[0].Minor+1])
	}
	if len(set) == 0 {
		return nil, errors.New("no Kubernetes version is given")
	}
	return set, nil
}

func (p parser) parseRange(item string) (from, to int, err error) {
	first, last, isRange := strings.Cut(item, "-")
	if start, open := strings.CutSuffix(item, "+"); open {
		first, last, isRange = start, "latest", true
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
	case from > to && strings.EqualFold(last, "latest"):
		return 0, 0, fmt.Errorf("the range %s is empty, since it ends at %s; did you mean %s?", item, Latest(), first)
	case from > to:
		return 0, 0, fmt.Errorf("the range %s runs backwards; did you mean %s-%s?", item, last, first)
	}
	return from, to, nil
}

func (p parser) parseMinor(text string, startsRange bool) (int, error) {
	oldest, latest := table[0], Latest()
	if strings.EqualFold(text, "latest") {
		return latest.Minor, nil
	}
	match := versionPattern.FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return 0, fmt.Errorf("%q is not a Kubernetes version: write one like %s, a range like %s-%[2]s, or latest", text, latest, oldest)
	}
	minor, err := strconv.Atoi(match[1])
	if err != nil {
		return 0, err
	}
	known := func(m int) bool { return oldest.Minor <= m && m <= p.newest.Minor }
	advice := fmt.Sprintf("did you mean 1.%d?", min(max(minor, oldest.Minor), latest.Minor))
	switch {
	case known(minor):
		return minor, nil
	case known(minor * 10): // A tool that read 1.30 as a number has dropped the zero.
		advice = fmt.Sprintf("did you mean 1.%d?", minor*10)
	case startsRange && minor < oldest.Minor:
		return oldest.Minor, nil
	case minor == Candidate().Minor:
		advice = fmt.Sprintf("to try it, give --k8s %s and its image with --node-image; a claim such as %s+ covers it", Candidate(), latest)
	}
	return 0, fmt.Errorf("unknown Kubernetes version %s (Seatrial has %s to %s); %s", text, oldest, latest, advice)
}
