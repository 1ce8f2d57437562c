package installers

import (
	"regexp"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/helm"
	"github.com/seatrial/seatrial/internal/install/helm4"
)

// eitherHelm serves a chart for which the user named no installer. It is Helm 3, and notes what Helm 4 would refuse.
// A chart that only Helm 4 can render is left to Helm 4.
type eitherHelm struct{ helm.Installer }

var unknownFunction = regexp.MustCompile(`function "\w+" not defined`)

// Render returns the render of the first version that can make one.
// Where both fail and Helm 3 only lacks a function, Helm 4's error is the one to mend.
func (e eitherHelm) Render(s *install.Session, p *install.Package) install.Render {
	older := e.Installer.Render(s, p)
	if older.Err == nil {
		return older
	}
	newer := helm4.New().Render(s, p)
	newer.Installer = helm4.New()
	if newer.Err == nil || unknownFunction.MatchString(older.Err.Error()) && !unknownFunction.MatchString(newer.Err.Error()) {
		return newer
	}
	return older
}

func (e eitherHelm) Install(s *install.Session, p *install.Package, render install.Render) error {
	if s.Prerequisite {
		return e.Installer.Install(s, p, render)
	}
	return helm4.Review(s, p, render, func() error { return e.Installer.Install(s, p, render) })
}

func (e eitherHelm) Upgrade(s *install.Session, p *install.Package, render install.Render) error {
	return e.Install(s, p, render)
}
