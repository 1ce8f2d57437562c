// Package installers is the table of installers. A new one is its package and its row.
package installers

import (
	"context"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/command"
	"github.com/seatrial/seatrial/internal/install/gitops"
	"github.com/seatrial/seatrial/internal/install/helm3"
	"github.com/seatrial/seatrial/internal/install/helm4"
	"github.com/seatrial/seatrial/internal/install/kubectl"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

type row struct {
	// name is how a matrix or a step asks for the installer. The row with none serves where nothing is asked for.
	name      string
	takes     func(spec.Release) bool
	installer install.Installer
}

var table = []row{
	{"", isChart, eitherHelm{helm3.New()}},
	{"", isManifests, kubectl.Installer{}},
	{"", isCommand, command.Installer{}},
	{spec.Helm3, isChart, helm3.New()},
	{spec.Helm4, isChart, helm4.New()},
	{"gitops", isChart, gitops.Installer{Helm: helm4.New()}},
}

func isChart(r spec.Release) bool     { return r.Chart != nil }
func isCommand(r spec.Release) bool   { return r.Command != nil }
func isManifests(r spec.Release) bool { return len(r.Manifests) > 0 || r.Kustomize != nil }

// Pick returns the installer of that name, or nil if there is none for such a release.
func Pick(name string, release spec.Release) install.Installer {
	i := slices.IndexFunc(table, func(r row) bool { return r.name == name && r.takes(release) })
	if i < 0 {
		return nil
	}
	return table[i].installer
}

// Open fetches all that a release is made of, and gives it the installer that it asks for.
func Open(ctx context.Context, fetcher *source.Fetcher, release spec.Release) (*install.Package, error) {
	installer := Pick(release.Installer, release)
	if installer == nil {
		return nil, fmt.Errorf("there is no installer %q for %s", release.Installer, release.Name)
	}
	return install.Fetch(ctx, fetcher, release, installer)
}
