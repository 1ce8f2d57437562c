package report

import (
	"testing"

	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

func TestACellMeetsItsCounterpartUnderAnotherDefault(t *testing.T) {
	by := func(installer string, isDefault bool) Cell {
		return Cell{Addon: "mine", Kubernetes: "v1.34.3", Scenario: "install", Installer: installer, DefaultInstaller: isDefault}
	}
	for _, c := range []struct {
		before, now Cell
		meets       bool
	}{
		{by("", false), by(spec.Helm4, true), true},
		{by(spec.Helm3, true), by(spec.Helm4, true), true},
		{by(spec.Helm3, true), by(spec.Helm3, false), true},
		{by(spec.Helm4, true), by(spec.Helm4, false), true},
		{by(spec.Helm4, false), by(spec.Helm4, true), true},
		{by(spec.Helm3, true), by(spec.Helm4, false), false},
		{by(spec.Helm3, false), by(spec.Helm4, true), false},
		{by(spec.Helm4, true), by(spec.Helm3, false), false},
	} {
		if meets := indexCells([]Cell{c.before}).counterpart(c.now).Addon != ""; meets != c.meets {
			t.Errorf("%s (%s) meets %s (%s): %t", c.now.Name(), c.now.Installer, c.before.Name(), c.before.Installer, meets)
		}
	}
}

func TestHelm3DoesNotStandInForTheDefaultInARelease(t *testing.T) {
	planned := spec.Cell{
		Addon: "mine", Kubernetes: versions.Latest(), Scenario: &spec.Scenario{Name: "install"},
		Releases: []spec.Release{{Chart: &spec.Source{}, Installer: spec.Helm4}}, DefaultInstaller: true,
	}
	ran := NewCell(planned)
	helm3 := ran
	helm3.Installer = spec.Helm3
	helm3.DefaultInstaller = false
	if required := RequiredKey(planned); ran.identity() != required || helm3.identity() == withInstaller(required) {
		t.Errorf("the release asks for %+v", required)
	}
}
