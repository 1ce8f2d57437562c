package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/seatrial/seatrial/internal/lists"
)

// chain lists the entries of upgradeFrom that the scenario's steps name, in their order.
func (s *Scenario) chain() []string {
	names := lists.Map(s.Steps, func(step Step) string { return step.Traits().Release })
	return lists.Unique(lists.Without(names, []string{"", previousRelease}))
}

// checkChain refuses "previous" beside a name: the one makes a cell of each entry of upgradeFrom, and the other picks one.
func (s *Scenario) checkChain(at position) error {
	i := slices.IndexFunc(s.Steps, func(step Step) bool { return step.Traits().Release == previousRelease })
	if names := s.chain(); i >= 0 && len(names) > 0 {
		return at.item(i).errorf("another step names the release %s, so this one has to name its entry of upgradeFrom too", names[0])
	}
	return nil
}

// checkRelease refuses a misspelt keyword, which would be taken for the name of an entry.
func checkRelease(at position, name string) error {
	keywords := []string{"current", previousRelease}
	if slices.ContainsFunc(keywords, func(keyword string) bool { return levenshtein.ComputeDistance(name, keyword) <= 2 }) {
		return oneOf(at, "release", name, keywords)
	}
	return nil
}

// needsOlder reports whether the scenario puts in any release but the one under test.
func (s *Scenario) needsOlder() bool { return s.installsOlder() || len(s.chain()) > 0 }

// chainOf returns the older releases that a scenario names, or else says which one the add-on lacks.
func (l *library) chainOf(r *row, scenario *Scenario) (releases []Release, lacking string) {
	listed := lists.Map(r.starts, func(s start) string { return cmp.Or(s.name, s.label()) })
	for _, name := range scenario.chain() {
		i := slices.Index(listed, name)
		if i < 0 || r.older[i].resolved == nil {
			return nil, fmt.Sprintf("this scenario needs the release %s; add it to the add-on's upgradeFrom, which lists %s",
				name, cmp.Or(strings.Join(listed, ", "), "none"))
		}
		release, _ := l.releaseIn(r.older[i].resolved, scenario.Name)
		release.Entry = name
		releases = append(releases, release)
	}
	return releases, ""
}
