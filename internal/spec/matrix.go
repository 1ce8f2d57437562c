package spec

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/versions"
)

// A matrix names add-ons, and the versions and scenarios to run them in.
type matrix struct {
	position `yaml:"-"`
	// Version is the file format's version: 1.
	Version int `yaml:"version" jsonschema:"enum=1"`
	// Kubernetes lists the versions to run where no flag or profile does. The default is the newest that each add-on claims.
	Kubernetes versions.Set `yaml:"kubernetes"`
	// Scenarios lists the names, groups (basic, all) or files to run where no flag or profile does. The default is basic.
	Scenarios []word `yaml:"scenarios"`
	// Installers lists the versions of Helm for the charts that name none themselves.
	Installers []installer `yaml:"installers"`
	// Clusters names shapes of cluster that add-ons can ask for.
	Clusters map[name]Shape `yaml:"clusters"`
	// Addons holds what is under test, by name.
	Addons map[name]*addon `yaml:"addons" jsonschema:"required"`
	// Profiles names selections of cells. The one called default is used where --profile is not given.
	Profiles map[name]*profile `yaml:"profiles"`
}

// A profile is a named selection of cells.
type profile struct {
	block `yaml:",inline"`
	// Include lists blocks of cells. A key that a block lacks comes from the profile.
	Include []block `yaml:"include"`
}

// A block selects every combination of its add-ons, versions and scenarios.
type block struct {
	// Addons lists names: NAME with its variants, NAME/VARIANT, or NAME/default for the add-on alone.
	Addons []word `yaml:"addons"`
	// Kubernetes lists versions and ranges.
	Kubernetes versions.Set `yaml:"kubernetes"`
	// Scenarios lists names, groups and files.
	Scenarios []word `yaml:"scenarios"`
	// VariantScenarios takes the place of this block's Scenarios for variants, and [] leaves them out.
	// With variantsOnly, the first variant stands for the add-on.
	VariantScenarios []word `yaml:"variantScenarios"`
}

func (m *matrix) check(at position) error {
	if len(m.Addons) == 0 {
		return at.key("addons").errorf("the matrix names no add-on")
	}
	m.Kubernetes = m.Kubernetes.Released()
	return checkInstallers(at, m.Installers)
}

func (b *block) check(at position) error {
	for _, key := range []string{"addons", "scenarios", "include"} {
		if list := valueOf(at.node, key); list != nil && list.ShortTag() == "!!seq" && len(list.Content) == 0 {
			return at.key(key).errorf("an empty list of %s selects no cell; leave the key out for the default", key)
		}
	}
	b.Kubernetes = b.Kubernetes.Released()
	return nil
}

// blocks returns the blocks of every profile.
func (m *matrix) blocks() (blocks []block) {
	for _, key := range namesOf(m.Profiles) {
		p := m.Profiles[name(key)]
		blocks = append(append(blocks, p.block), p.Include...)
	}
	return blocks
}

// newLibrary reads the scenario files of a matrix and of --scenario, and checks every name in the matrix.
// Other paths wait until their add-on is selected.
func newLibrary(m matrix, scenarios []word) (*library, error) {
	l := &library{
		matrix: m, scenarios: catalog{grouped: Builtin()},
		definitions: map[string]*addon{}, values: map[string]map[string]any{}, smokes: map[*smoke]*Smoke{}, shared: sharedValues{},
		references: map[string][]string{},
	}
	var errs problems
	errs.add(l.scenarios.load(&l.scenarios.grouped, m.Scenarios))
	for _, b := range m.blocks() {
		scenarios = slices.Concat(scenarios, b.Scenarios, b.VariantScenarios)
	}
	if errs.add(l.scenarios.load(&l.scenarios.others, scenarios)); len(errs) > 0 {
		return nil, errs
	}
	for _, key := range namesOf(m.Addons) {
		errs.add(l.checkReferences(m.Addons[name(key)]))
	}
	_, err := l.scenarios.expand(slices.Concat(m.Scenarios, scenarios))
	errs.add(err)
	for _, b := range m.blocks() {
		_, err := l.expandAddons(b.Addons)
		errs.add(err)
	}
	return l, errs.err()
}

// checkReferences checks the names that an add-on uses, in all its variants and overrides.
func (l *library) checkReferences(a *addon) error {
	var errs problems
	if !isPath(a.Use.text) {
		_, err := l.stack(a, false)
		errs.add(err)
	}
	variants := []*variant{&a.variant}
	for _, key := range namesOf(a.Variants) {
		variants = append(variants, a.Variants[name(key)])
	}
	for _, v := range variants {
		errs.add(l.checkSettings(v.settings))
		for _, o := range v.Overrides {
			errs.add(l.checkSettings(o.settings))
		}
	}
	return errs.err()
}

func (l *library) checkSettings(s settings) error {
	var errs problems
	if s.Cluster.text != "" {
		errs.add(oneOf(s.Cluster.position, "cluster", s.Cluster.text, namesOf(l.matrix.Clusters)))
	}
	scenarios := slices.SortedFunc(maps.Keys(s.ScenarioValues), func(a, b word) int { return strings.Compare(a.text, b.text) })
	for _, e := range slices.Concat(s.Allow, s.Known) {
		scenarios = append(scenarios, e.Scenario...)
	}
	for _, w := range scenarios {
		errs.add(oneOf(w.position, "scenario", w.text, l.scenarios.names()))
	}
	for i := range s.Requires {
		switch r := &s.Requires[i]; {
		case r.reference.text == "":
			errs.add(l.checkReferences(&r.addon))
		case !isPath(r.reference.text) && !isURL(r.reference.text):
			base, _, _ := strings.Cut(r.reference.text, "/")
			errs.add(oneOf(r.position, "add-on", base, append(namesOf(l.matrix.Addons), BuiltinAddons()...)))
		}
	}
	return errs.err()
}
