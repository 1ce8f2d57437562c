package report

import (
	"maps"
	"slices"
	"strings"
)

// PreviousRelease says what "upgradeFrom: previous" turned out to be. It is empty for a cell that did not ask.
func (c Cell) PreviousRelease() string {
	if c.NoPrevious != "" {
		return "none, since " + c.NoPrevious
	}
	return c.Previous
}

// previousNotices names the previous release of each add-on once. Its variants mostly share it.
func (r Report) previousNotices() []string {
	lines := map[string]bool{}
	for _, c := range r.Cells {
		if release := c.PreviousRelease(); release != "" {
			addon, _, _ := strings.Cut(c.Addon, "/")
			lines["The previous release of "+addon+" is "+release+"."] = true
		}
	}
	return slices.Sorted(maps.Keys(lines))
}
