package spec

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/scenarios"
)

// The groups of scenarios that always exist.
const (
	groupBasic = "basic"
	groupAll   = "all"
)

// Builtin returns the built-in scenarios: install, the rest of the basic group, then the others by name.
func Builtin() []*Scenario { return slices.Clone(builtinScenarios()) }

var builtinScenarios = sync.OnceValue(func() (list []*Scenario) {
	for name, scenario := range embedded[Scenario](scenarios.Files, "scenarios") {
		scenario.Name = cmp.Or(scenario.Name, string(name))
		list = append(list, scenario)
	}
	rank := func(s *Scenario) int {
		switch {
		case s.Name == "install":
			return 0
		case s.Group == groupBasic:
			return 1
		}
		return 2
	}
	slices.SortFunc(list, func(a, b *Scenario) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Name, b.Name)) })
	return list
})

// A catalog holds the scenarios that can be named.
type catalog struct {
	// grouped are those that groups draw on: the built-in ones, and the files in the matrix's own list.
	grouped []*Scenario
	// others are the files that only a profile or a flag names.
	others []*Scenario
}

// load reads the scenario files among words into list, which is one of the catalog's two.
func (c *catalog) load(list *[]*Scenario, words []word) error {
	var errs problems
	for _, w := range words {
		if isPath(w.text) {
			scenario, err := c.file(w)
			if !errs.add(err) && !slices.Contains(c.all(), scenario) {
				*list = append(*list, scenario)
			}
		}
	}
	return errs.err()
}

func (c *catalog) all() []*Scenario { return slices.Concat(c.grouped, c.others) }

func (c *catalog) file(w word) (*Scenario, error) {
	path, err := w.locate(w.text)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(c.all(), func(s *Scenario) bool { return s.Path == path }); i >= 0 {
		return c.all()[i], nil
	}
	f, err := w.open(path)
	if err != nil {
		return nil, err
	}
	scenario := &Scenario{}
	if err := f.decode(scenario); err != nil {
		return nil, err
	}
	scenario.Name = cmp.Or(scenario.Name, nameOf(f.origin))
	sameName := func(s *Scenario) bool { return s.Path != "" && s.Name == scenario.Name }
	if slices.ContainsFunc(c.all(), sameName) || slices.Contains(c.groups(), scenario.Name) {
		return nil, w.errorf(`the scenario in %s is called %q, which is taken: give it a name of its own, with "name:"`,
			filepath.Base(path), scenario.Name)
	}
	scenario.Path = path
	c.displace(scenario)
	return scenario, nil
}

// displace takes out the built-in scenario that has the name of a user's. One of the basic group leaves it its place.
func (c *catalog) displace(own *Scenario) {
	switch i := slices.IndexFunc(c.grouped, func(s *Scenario) bool { return s.Path == "" && s.Name == own.Name }); {
	case i < 0:
	case c.grouped[i].Group == groupBasic:
		own.Group = cmp.Or(own.Group, groupBasic)
		c.grouped[i] = own
	default:
		c.grouped = slices.Delete(c.grouped, i, i+1)
	}
}

func (c *catalog) names() []string {
	return lists.Map(c.all(), func(scenario *Scenario) string { return scenario.Name })
}

func (c *catalog) groups() []string {
	groups := []string{groupAll}
	for _, scenario := range c.grouped {
		groups = append(groups, cmp.Or(scenario.Group, groupAll))
	}
	return groups
}

// expand turns names, groups and paths into scenarios.
func (c *catalog) expand(words []word) ([]*Scenario, error) {
	var list []*Scenario
	var errs problems
	for _, w := range words {
		switch i := slices.Index(c.names(), w.text); {
		case isPath(w.text):
			if scenario, err := c.file(w); !errs.add(err) {
				list = append(list, scenario)
			}
		case i >= 0 && (c.all()[i].Path != "" || !slices.Contains(c.groups(), w.text)): // A user's group wins too.
			list = append(list, c.all()[i])
		case slices.Contains(c.groups(), w.text):
			outside := func(s *Scenario) bool { return s.OnlyWhenNamed || w.text != groupAll && s.Group != w.text }
			list = append(list, slices.DeleteFunc(slices.Clone(c.grouped), outside)...)
		default:
			errs.add(w.unknown("scenario", w.text, slices.Concat(c.names(), c.groups())))
		}
	}
	return list, errs.err()
}
