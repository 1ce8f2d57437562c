package installers

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/internal/spec"
)

func TestEachRowHasItsInstaller(t *testing.T) {
	var names []string
	for _, installer := range all {
		names = append(names, installer.Name())
	}
	if !slices.Equal(names, spec.Installers()) {
		t.Errorf("there are the installers %q, and rows for %q", names, spec.Installers())
	}
}
