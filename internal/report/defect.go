package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A defect is one cause on one object of one add-on, across all the cells that found it.
type defect struct {
	defectKey
	Versions  string
	Scenarios []string
	// First is the index of the first cell that has it.
	First int
	found map[int]bool
}

type defectKey struct {
	Severity             Severity
	Cause, Addon, Object string
}

// defects groups the root findings of all cells: errors first, and then by cause.
func defects(r Report) []*defect {
	var all []*defect
	byKey := map[defectKey]*defect{}
	tried := map[[2]string][]int{}
	for i, c := range r.Cells {
		if key := [2]string{c.Addon, c.Scenario}; c.Verdict.judged() {
			tried[key] = append(tried[key], minor(c.Kubernetes))
		}
		for _, f := range c.Findings {
			key := defectKey{f.Severity, f.Cause, c.Addon, f.Object}
			d := byKey[key]
			if d == nil {
				d = &defect{defectKey: key, First: i, found: map[int]bool{}}
				byKey[key] = d
				all = append(all, d)
			}
			d.found[minor(c.Kubernetes)] = true
			if !slices.Contains(d.Scenarios, c.Scenario) {
				d.Scenarios = append(d.Scenarios, c.Scenario)
			}
		}
	}
	for _, d := range all {
		var minors []int
		for _, scenario := range d.Scenarios {
			minors = append(minors, tried[[2]string{d.Addon, scenario}]...)
		}
		d.Versions = versionRange(slices.Sorted(maps.Keys(d.found)), minors)
	}
	slices.SortStableFunc(all, func(a, b *defect) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Cause, b.Cause))
	})
	return all
}

// versionRange words the ascending minors in found, such as "1.15–1.17, 1.20". It says "from" or
// "up to" only where the neighbouring version was tried and is free of the defect.
func versionRange(found, tried []int) string {
	first, last := found[0], found[len(found)-1]
	if unbroken := last-first+1 == len(found); unbroken && first < last && len(tried) > 0 {
		switch {
		case last == slices.Max(tried) && slices.Contains(tried, first-1):
			return fmt.Sprintf("from 1.%d", first)
		case first == slices.Min(tried) && slices.Contains(tried, last+1):
			return fmt.Sprintf("up to 1.%d", last)
		}
	}
	var runs []string
	for i := 0; i < len(found); i++ {
		start := i
		for i+1 < len(found) && found[i+1] == found[i]+1 {
			i++
		}
		if i == start {
			runs = append(runs, fmt.Sprintf("1.%d", found[i]))
		} else {
			runs = append(runs, fmt.Sprintf("1.%d–1.%d", found[start], found[i]))
		}
	}
	return strings.Join(runs, ", ")
}
