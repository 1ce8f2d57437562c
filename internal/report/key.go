package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/spec"
)

// A Key is a spec.Key as report.json spells it.
type Key struct {
	Addon         string `json:"addon"`
	Kubernetes    string `json:"kubernetes"` // such as 1.34
	Scenario      string `json:"scenario"`
	Installer     string `json:"installer,omitempty"` // if the matrix or --installer names it
	FromInstaller string `json:"fromInstaller,omitempty"`
	From          string `json:"from,omitempty"`
	Setting       string `json:"setting,omitempty"`
}

// NewCell returns the result of a planned cell, before it has a verdict.
func NewCell(planned spec.Cell) Cell {
	k := planned.Key()
	return Cell{
		Addon: k.Addon, Kubernetes: planned.Kubernetes.Version, Scenario: k.Scenario,
		Installer: planned.Installer(), DefaultInstaller: k.Installer == "", FromInstaller: k.FromInstaller,
		From: k.From, Setting: k.Setting, Claimed: planned.Claimed, Previous: planned.Previous, NoPrevious: planned.NoPrevious,
	}
}

// RequiredKey is the key under which a release asks for a planned cell. It names a default installer where no name would mean Helm 3.
func RequiredKey(planned spec.Cell) Key {
	k := Key(planned.Key())
	if planned.Installer() == spec.Helm4 {
		k.Installer = spec.Helm4
	}
	return k
}

// Key returns the key that the cell had in its plan.
func (c Cell) Key() Key {
	k := Key{c.Addon, fmt.Sprintf("1.%d", minor(c.Kubernetes)), c.Scenario, c.Installer, c.FromInstaller, c.From, c.Setting}
	if c.DefaultInstaller {
		k.Installer = ""
	}
	return k
}

// identity is equal for one cell in two runs, whether or not their matrices name its installer.
// A cell that names none is Helm 3's, as in reports that predate the field, unless Helm 4 installed it.
func (c Cell) identity() Key {
	k := c.Key()
	if c.Installer == spec.Helm4 {
		k.Installer = spec.Helm4
	}
	return k.withInstaller()
}

// cellsByKey finds the cell of one run that stands for a cell of another.
type cellsByKey map[Key]Cell

func indexCells(cells []Cell) cellsByKey {
	index := cellsByKey{}
	for _, c := range cells {
		index[c.identity()] = c
		index[c.Key()] = c
	}
	return index
}

// counterpart has the same installer or, if both runs left that to Seatrial, what was the default then.
func (index cellsByKey) counterpart(c Cell) Cell {
	if same, found := index[c.identity()]; found {
		return same
	}
	return index[c.Key()]
}

func (k Key) withInstaller() Key {
	k.Installer = cmp.Or(k.Installer, spec.Helm3)
	return k
}

// Column tells the cell from the others of its add-on and version: "install", or "upgrade (helm4, from 1.2.0)".
func (k Key) Column() string {
	qualifiers := spec.Key(k).Qualifiers()
	if len(qualifiers) == 0 {
		return k.Scenario
	}
	return k.Scenario + " (" + strings.Join(qualifiers, ", ") + ")"
}

// Name identifies the cell: "mine · v1.34.1 · install".
func (c Cell) Name() string {
	return Plain(c.Addon + " · " + c.Kubernetes + " · " + c.Key().Column())
}

// PlannedName names a cell that has no result yet. It has only the minor version, since the cluster decides the patch.
func PlannedName(planned spec.Cell) string {
	c := NewCell(planned)
	c.Kubernetes = planned.Kubernetes.String()
	return c.Name()
}
