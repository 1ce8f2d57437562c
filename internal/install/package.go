// Package install renders, installs, upgrades and removes a release as the users' tools would.
// Each tool is an Installer in a package below this one, and package installers picks one.
// Only these packages import Helm.
package install

import (
	"context"
	"fmt"
	"os/exec"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Package is a release whose sources are on disk.
type Package struct {
	Release spec.Release
	// Installer installs the package, unless a Target names another.
	Installer Installer
	// Sources are the chart and the dependencies fetched for it, or the manifests in order, or the kustomization,
	// or the files that the commands name.
	Sources []source.Local
	// Batches has the files of each `kubectl apply`. A chart has none.
	Batches [][]File
	// Offline is set where the tools may download nothing for it.
	Offline bool
	// Memo is nil unless the caller wants renders to share their work.
	Memo *Memo

	dependencies []dependency
	// defaults has the values.yaml of the chart and of its dependencies.
	defaults []map[string]any
	// broken says why no tool can read the package. That is the add-on's defect, and not the infrastructure's.
	broken error
	// chartName and kubeVersion are from Chart.yaml.
	chartName, kubeVersion string
	// namespace is Seatrial's choice, for a release that names none.
	namespace string
}

// Fetch fetches all that a release is made of. Most callers want installers.Open, which also picks the installer.
func Fetch(ctx context.Context, fetcher *source.Fetcher, release spec.Release, installer Installer) (*Package, error) {
	p := &Package{Release: release, Installer: installer, Offline: fetcher.Offline()}
	for _, s := range sourcesOf(release) {
		local, err := fetcher.Fetch(ctx, s)
		if err != nil {
			return nil, err
		}
		p.Sources = append(p.Sources, local)
	}
	var err error
	switch {
	case release.Command != nil:
	case p.IsChart():
		err = p.openChart(ctx, fetcher)
	case release.Kustomize != nil:
		err = p.build(ctx)
	default:
		err = p.readBatches()
	}
	if err != nil {
		return nil, err
	}
	return p, p.chooseNamespace(ctx)
}

// sourcesOf takes the program itself for the package of a command that names no local file.
func sourcesOf(release spec.Release) []spec.Source {
	sources := release.Sources()
	if release.Command != nil && len(sources) == 0 {
		// One that is not there is reported when it is run.
		if path, err := exec.LookPath(release.Command.Install.Program()); err == nil {
			return []spec.Source{{Path: path}}
		}
	}
	return sources
}

func (p *Package) readBatches() error {
	for i, local := range p.Sources {
		url := ""
		if p.Release.Manifests[i].URL != "" {
			url = local.Name // which has no credentials
		}
		batch, err := manifest.Read(local.Path, url)
		if err != nil {
			return err
		}
		if len(batch) == 0 {
			p.broken = fmt.Errorf("no objects passed to apply: the folder %s has no .yaml, .yml or .json file, "+
				"and kubectl does not look into its subfolders", manifest.ShortPath(local.Name))
		}
		p.Batches = append(p.Batches, batch)
	}
	return nil
}

// IsChart reports whether the package is a Helm chart.
func (p *Package) IsChart() bool { return p.Release.Chart != nil }
