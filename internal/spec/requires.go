package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/versions"
)

// prerequisites is what an add-on requires on one version of Kubernetes.
type prerequisites struct {
	// releases are in the order that they go in, each once.
	releases []resolved
	// older has the first entry of upgradeFrom of each that has one. It stays empty unless upgrades is set.
	older    []resolved
	upgrades bool
	images   map[string]string
	// unclaimed names a prerequisite that does not claim the version.
	unclaimed string
}

// require adds the prerequisites, each after its own. Path holds the names of the add-ons that led to them.
func (l *library) require(p *prerequisites, requires []requirement, kubernetes versions.Kubernetes, path []string) error {
	for i := range requires {
		r := &requires[i]
		addon, ls, err := l.prerequisite(r)
		if err != nil {
			return err
		}
		if slices.Contains(path, addon) {
			return r.errorf("%s requires itself: %s", addon, strings.Join(append(path, addon), " → "))
		}
		needed, err := l.resolve(addon, ls, kubernetes)
		if err != nil {
			return err
		}
		if j := slices.IndexFunc(p.releases, func(other resolved) bool { return other.release.Name == addon }); j >= 0 {
			// A definition that is required twice goes in once, at its first version. Two different sources may not share a name.
			if r.namedAfterSource() && p.releases[j].release.firstSource() != needed.release.firstSource() {
				return r.errorf("two prerequisites are called %q: write this one as a mapping with its own name", addon)
			}
			continue
		}
		if err := l.require(p, needed.Requires, kubernetes, append(path, addon)); err != nil {
			return err
		}
		images, err := resolveImages(needed.position, needed.Images)
		if err != nil {
			return err
		}
		needed.release.Smoke = nil // A prerequisite is not under test.
		if needed.Chart != nil {
			needed.release.Values = l.shared.share(needed.release.Values)
			if len(needed.Installers) > 0 {
				needed.release.Installer = string(needed.Installers[0])
			}
		}
		p.releases = append(p.releases, needed)
		p.images = overlay(p.images, images)
		if err := l.requireOlder(p, needed, ls, kubernetes); err != nil {
			return err
		}
		if !ls.claims(kubernetes) {
			p.unclaimed = addon
		}
	}
	return nil
}

// requireOlder adds the release from which a prerequisite is upgraded, if it names one.
func (l *library) requireOlder(p *prerequisites, needed resolved, ls layers, kubernetes versions.Kubernetes) error {
	starts := startsOf(needed.UpgradeFrom, nil)
	if !p.upgrades || len(starts) == 0 {
		return nil
	}
	older, _, err := l.resolveOlder(starts[0].upgradeFrom, needed, ls, kubernetes)
	if older != nil && err == nil {
		older.release.Smoke = nil
		older.release.Installer = needed.release.Installer
		p.older = append(p.older, *older)
	}
	return err
}

// olderFor lists the older releases of the prerequisites, for a cell that upgrades.
func (p *prerequisites) olderFor(c Cell) (releases []Release) {
	if !c.Scenario.upgradesOlder() {
		return nil
	}
	for _, older := range p.older {
		older.release.Installer = older.release.InstallerOn(c.Shape.Boots(c.Kubernetes))
		releases = append(releases, older.release)
	}
	return releases
}

func (r *requirement) namedAfterSource() bool {
	named := cmp.Or(r.reference.text, r.Use.text)
	return named == "" || isPath(named) || isURL(named)
}

func (r Release) firstSource() string {
	if r.Command != nil {
		return strings.Join(r.Command.Install.Args, " ")
	}
	return r.Sources()[0].String()
}

// prerequisite returns the name and the layers of one entry of requires.
func (l *library) prerequisite(r *requirement) (string, layers, error) {
	a, reference := &r.addon, r.reference
	base, variant, _ := strings.Cut(reference.text, "/")
	switch {
	case reference.text == "":
	case isURL(reference.text) || isPath(reference.text) && !isAddonFile(reference):
		found, err := classify([]word{reference})
		if err != nil {
			return "", nil, err
		}
		a = sourceAddon(reference.position, found)
	case l.matrix.Addons[name(base)] != nil:
		s, err := l.stack(l.matrix.Addons[name(base)], true)
		if err != nil {
			return "", nil, err
		}
		ls, err := s.pick(reference.position, variant)
		return base, ls, err
	default:
		a = &addon{Use: reference}
		a.position = reference.position
	}
	s, err := l.stack(a, true)
	return cmp.Or(string(r.Name), a.impliedName()), s.base, err
}

// isAddonFile tells an add-on file from a chart, a folder or a manifest.
func isAddonFile(path word) bool {
	f, err := path.open(path.text)
	if err != nil || chartArchive.MatchString(path.text) {
		return false
	}
	documents, err := f.documents()
	return err != nil || len(documents) == 0 || valueOf(documents[0].node, "apiVersion") == nil
}

// sourceAddon makes an add-on that is nothing but a source.
func sourceAddon(at position, s sources) *addon {
	a := &addon{}
	a.position = at
	a.sources = s
	return a
}

// impliedName names an add-on that has no key in the matrix.
func (a *addon) impliedName() string {
	switch base, _, _ := strings.Cut(a.Use.text, "/"); {
	case isPath(a.Use.text):
		return nameOf(a.Use.text)
	case base != "":
		return base
	case a.given():
		return a.name()
	}
	return "this prerequisite"
}
