package versions

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Set holds releases, oldest first and each once.
type Set []Release

var (
	versionPattern = regexp.MustCompile(`^v?1\.([1-9]\d{0,2})(\.(x|\*|\d+))?$`)
	rangeDash      = regexp.MustCompile(`\s*[-–]\s*`)
)

// Parse reads a list of versions and ranges, such as "1.23,1.30-1.34", "1.29+" or "latest".
// "v1.30", "1.30.x" and "1.30.2" all stand for 1.30. A range may start before the oldest release.
func Parse(text string) (Set, error) {
	var set Set
	for item := range strings.FieldsSeq(strings.ReplaceAll(rangeDash.ReplaceAllString(text, "-"), ",", " ")) {
		from, to, err := parseRange(item)
		if err != nil {
			return nil, err
		}
		set = set.Union(table[from-table[0].Minor : to-table[0].Minor+1])
	}
	if len(set) == 0 {
		return nil, errors.New("no Kubernetes version is given")
	}
	return set, nil
}

func parseRange(item string) (from, to int, err error) {
	first, last, isRange := strings.Cut(item, "-")
	if start, open := strings.CutSuffix(item, "+"); open {
		first, last, isRange = start, "latest", true
	}
	if !isRange {
		from, err = parseMinor(item, false)
		return from, from, err
	}
	if first == "" || last == "" {
		return 0, 0, fmt.Errorf("the range %q lacks an end: write it like 1.30-1.34 or 1.30+", item)
	}
	if from, err = parseMinor(first, true); err != nil {
		return 0, 0, err
	}
	if to, err = parseMinor(last, false); err != nil {
		return 0, 0, err
	}
	if from > to {
		return 0, 0, fmt.Errorf("the range %s runs backwards; did you mean %s-%s?", item, last, first)
	}
	return from, to, nil
}

func parseMinor(text string, startsRange bool) (int, error) {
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
	known := func(m int) bool { return oldest.Minor <= m && m <= latest.Minor }
	nearest := min(max(minor, oldest.Minor), latest.Minor)
	switch {
	case known(minor):
		return minor, nil
	case known(minor * 10): // A tool that read 1.30 as a number has dropped the zero.
		nearest = minor * 10
	case startsRange && minor < oldest.Minor:
		return oldest.Minor, nil
	}
	return 0, fmt.Errorf("unknown Kubernetes version %s (Seatrial has %s to %s); did you mean 1.%d?", text, oldest, latest, nearest)
}

// Has reports whether the set holds r's minor.
func (s Set) Has(r Release) bool {
	return slices.ContainsFunc(s, func(other Release) bool { return other.Minor == r.Minor })
}

// Union returns the releases that are in either set.
func (s Set) Union(other Set) Set {
	return slices.DeleteFunc(All(), func(r Release) bool { return !s.Has(r) && !other.Has(r) })
}

// String gives the shortest text that Parse reads back, such as "1.23,1.30-1.34".
func (s Set) String() string {
	var items []string
	for i := 0; i < len(s); i++ {
		first := s[i]
		for i+1 < len(s) && s[i+1].Minor == s[i].Minor+1 {
			i++
		}
		item := first.String()
		if s[i].Minor != first.Minor {
			item += "-" + s[i].String()
		}
		items = append(items, item)
	}
	return strings.Join(items, ",")
}
