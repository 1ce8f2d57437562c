package spec

import (
	"slices"
	"strings"
)

// A Key identifies a cell within a plan. An axis on which the add-on does not vary is empty.
type Key struct {
	Addon      string `json:"addon"`
	Kubernetes string `json:"kubernetes"` // such as 1.34
	Scenario   string `json:"scenario"`
	Installer  string `json:"installer,omitempty"` // if the matrix or --installer names it
	// FromInstaller installs the older release, where that is not Installer.
	FromInstaller string `json:"fromInstaller,omitempty"`
	// From names the older release, where upgradeFrom lists several.
	From string `json:"from,omitempty"`
	// Setting names the values that `explore` has added.
	Setting string `json:"setting,omitempty"`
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

// Column tells the cell from the others of its add-on and version: "install", or "upgrade (helm4, from 1.2.0)".
func (k Key) Column() string {
	qualifiers := k.Qualifiers()
	if len(qualifiers) == 0 {
		return k.Scenario
	}
	return k.Scenario + " (" + strings.Join(qualifiers, ", ") + ")"
}
