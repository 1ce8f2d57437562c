package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// versionRange formats the ascending minors in found as "1.15–1.17, 1.20". It says "from" or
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

// minor returns 34 for "v1.34.2", and 0 for what is no Kubernetes version.
func minor(version string) int {
	_, rest, _ := strings.Cut(version, ".")
	digits, _, _ := strings.Cut(rest, ".")
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 0
	}
	return n
}
