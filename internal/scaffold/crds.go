package scaffold

import (
	"slices"

	"github.com/seatrial/seatrial/internal/install"
)

// crdSwitches are the usual values by which a chart is told to install its CRDs.
var crdSwitches = []string{"crds.enabled=true", "crds.install=true", "crds.create=true", "installCRDs=true"}

func isCRD(d install.Document) bool { return d.Defines != nil }

// switchOnCRDs gives a chart that renders no CRD the first switch with which it does.
func (a *addon) switchOnCRDs() {
	if a.err != nil || a.has(isCRD) {
		return
	}
	for _, value := range crdSwitches {
		a.pkg.Release.Set = append(slices.Clip(a.set), value)
		if documents, err := a.render(a.Claim[len(a.Claim)-1]); err == nil && slices.ContainsFunc(documents, isCRD) {
			a.documents = documents
			a.set = a.pkg.Release.Set
			a.SwitchesOnCRDs = true
			return
		}
	}
	a.pkg.Release.Set = a.set
}

// onlyCRDs reports whether the package is there to hold another's CRDs.
func (a *addon) onlyCRDs() bool { return !a.runs() && a.has(isCRD) }

// defines reports whether the package has a CRD in the API group.
func (a *addon) defines(group string) bool {
	return a.has(func(d install.Document) bool { return len(d.Defines) > 0 && d.Defines[0].GVR().Group == group })
}
