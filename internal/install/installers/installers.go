// Package installers finds an installer by its name. Package spec says which one a cell has.
package installers

import (
	"context"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/command"
	"github.com/seatrial/seatrial/internal/install/gitops"
	"github.com/seatrial/seatrial/internal/install/helm3"
	"github.com/seatrial/seatrial/internal/install/helm4"
	"github.com/seatrial/seatrial/internal/install/kubectl"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

var all = []install.Installer{
	helm3.New(), helm4.New(), gitops.Installer{Helm: helm4.New()}, helm4.Flux(), kubectl.Installer{}, command.Installer{},
}

// Named returns the installer of that name, or nil.
func Named(name string) install.Installer {
	found, _ := lists.Find(all, func(each install.Installer) bool { return each.Name() == name })
	return found
}

// Pick returns the installer of that name, or nil if it does not take such a release.
func Pick(name string, release spec.Release) install.Installer {
	if !release.TakenBy(name) {
		return nil
	}
	return Named(name)
}

// Open fetches all that a release is made of. One that is no cell's gets the installer that it would have on the newest Kubernetes.
func Open(ctx context.Context, fetcher *source.Fetcher, release spec.Release) (*install.Package, error) {
	return install.Fetch(ctx, fetcher, release, Named(release.InstallerOn(versions.Latest())))
}
