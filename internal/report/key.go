package report

import (
	"cmp"
	"fmt"

	"github.com/seatrial/seatrial/internal/spec"
)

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
func RequiredKey(planned spec.Cell) spec.Key {
	k := planned.Key()
	if planned.Installer() == spec.Helm4 {
		k.Installer = spec.Helm4
	}
	return k
}

// Key returns the key that the cell had in its plan.
func (c Cell) Key() spec.Key {
	k := spec.Key{
		Addon: c.Addon, Kubernetes: fmt.Sprintf("1.%d", minor(c.Kubernetes)), Scenario: c.Scenario,
		Installer: c.Installer, FromInstaller: c.FromInstaller, From: c.From, Setting: c.Setting,
	}
	if c.DefaultInstaller {
		k.Installer = ""
	}
	return k
}

// identity is equal for one cell in two runs, whether or not their matrices name its installer.
// A cell that names none is Helm 3's, as in reports that predate the field, unless Helm 4 installed it.
func (c Cell) identity() spec.Key {
	k := c.Key()
	if c.Installer == spec.Helm4 {
		k.Installer = spec.Helm4
	}
	return withInstaller(k)
}

// cellsByKey finds the cell of one run that stands for a cell of another.
type cellsByKey map[spec.Key]Cell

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

func withInstaller(k spec.Key) spec.Key {
	k.Installer = cmp.Or(k.Installer, spec.Helm3)
	return k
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
