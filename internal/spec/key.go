package spec

import "slices"

// A Key identifies a cell within a plan. An axis on which the add-on does not vary is empty.
type Key struct {
	// Addon is the name in the matrix, such as "mine" or "mine/variant".
	Addon string
	// Kubernetes is a minor version, such as "1.34".
	Kubernetes string
	Scenario   string
	// Installer installs the release under test. It is empty where the user named none.
	Installer string
	// FromInstaller installs the older release, where that is not Installer.
	FromInstaller string
	// From names the older release, where upgradeFrom lists several.
	From string
	// Setting names the values that `explore` has added.
	Setting string
}

// Key returns the cell's identity.
func (c Cell) Key() Key {
	k := Key{Addon: c.Addon, Kubernetes: c.Kubernetes.String(), Scenario: c.Scenario.Name, From: c.From, Setting: c.Setting}
	if c.DefaultInstaller {
		return k
	}
	k.Installer = c.Current().Installer
	if older := c.Older(); older != nil && older.isChart() && older.Installer != k.Installer {
		k.FromInstaller = older.Installer
	}
	return k
}

// Qualifiers tells a cell from the others of its add-on, version and scenario, as in ["helm3-to-helm4", "from 1.2.0"].
// It is empty for a matrix that names no installers and one upgradeFrom at most.
func (k Key) Qualifiers() []string {
	var from string
	if k.From != "" {
		from = "from " + k.From
	}
	return slices.DeleteFunc([]string{k.installers(), from, k.Setting}, func(word string) bool { return word == "" })
}

// installers spells the installer axis as --installer takes it.
func (k Key) installers() string {
	if k.FromInstaller == "" {
		return k.Installer
	}
	return k.FromInstaller + handover + k.Installer
}
