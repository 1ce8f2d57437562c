// Package install renders, installs, upgrades and removes a release as the users' tools would.
// Each tool is an Installer in a package below this one, and package installers picks one.
// Only these packages import Helm.
package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"regexp"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/rescue"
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

// notFetched matches kustomize's errors for a remote resource that did not come, which is not the add-on's defect.
var notFetched = regexp.MustCompile(`Get "https?://|timeout running '|no 'git' program|` +
	`git fetch .*(?s:.*)(?:unable to access|Could not read from remote)|status code (?:429|5\d\d)`)

var errOffline = errors.New("which --offline keeps kustomize from fetching: run with a network, or name a local copy")

// build returns when kustomize does or ctx ends. Kustomize takes no context, and minutes for thousands of objects.
func (p *Package) build(ctx context.Context) error {
	files, err := rescue.Interruptible(ctx, func() ([]File, error) { return manifest.Kustomize(p.Sources[0].Path, p.Offline) })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if remote, ok := errors.AsType[*manifest.RemoteError](err); ok {
		return fmt.Errorf("kustomize: %s names %s, %w", remote.File, redact.URLs(remote.Address), errOffline)
	}
	if err != nil && notFetched.MatchString(err.Error()) {
		return err
	}
	if p.broken = err; err == nil {
		p.Batches = [][]File{files}
		// The output covers the bases too, which may lie outside the folder or be remote.
		p.Sources[0].Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(files[0].Text)))
	}
	return nil
}
