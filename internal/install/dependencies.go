package install

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/registry"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// A dependency is a chart that was fetched for the package's chart. It takes the place of those of its name in charts/.
type dependency struct{ name, path string }

// refused is the error for a chart that Helm would refuse, as opposed to a download that has failed.
func refused(format string, args ...any) error {
	return NewError(evidence.Unreadable, fmt.Errorf(format, args...))
}

func missing(name string) error {
	return refused("found in Chart.yaml, but missing in charts/ directory: %s", name)
}

// buildDependencies does what `helm dependency build` would, without writing to the chart's folder or downloading what it holds.
// Like Helm, it leaves the dependencies of dependencies alone:
// https://github.com/helm/helm/blob/v4.3.3/pkg/downloader/manager.go
func (p *Package) buildDependencies(ctx context.Context, fetcher *source.Fetcher, c *chart.Chart, dir string) error {
	wanted, err := lockedDependencies(c)
	if err != nil {
		return err
	}
	lacking := map[string]bool{}
	for _, d := range wanted {
		folder := localFolder(d, dir)
		_, notThere := os.Stat(folder)
		lacking[d.Name] = lacking[d.Name] || notThere == nil || !slices.ContainsFunc(c.Dependencies(), fits(d))
	}
	for _, d := range wanted {
		if !lacking[d.Name] {
			continue
		}
		from, err := dependencySource(c, d, dir)
		if err != nil {
			return err
		}
		local, err := fetcher.Fetch(ctx, from)
		if errors.Is(err, source.ErrNoVersion) {
			return refused("the dependency %s: %w", d.Name, err)
		} else if err != nil {
			return fmt.Errorf("dependency %s of chart %s: %w", d.Name, c.Name(), err)
		}
		if fetched := (dependency{d.Name, local.Path}); !slices.Contains(p.dependencies, fetched) { // under another alias
			p.Sources = append(p.Sources, local)
			p.dependencies = append(p.dependencies, fetched)
		}
	}
	return nil
}

// checkArchived is for a chart whose dependencies nobody builds. Helm then goes by their names alone.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/action/install.go
func checkArchived(c *chart.Chart) error {
	for _, d := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), fits(&chart.Dependency{Name: d.Name})) {
			return missing(d.Name)
		}
	}
	return nil
}

func fits(d *chart.Dependency) func(*chart.Chart) bool {
	return func(held *chart.Chart) bool {
		return held.Name() == d.Name && inRange(d.Version, held.Metadata.Version)
	}
}

func inRange(constraint, version string) bool {
	return constraint == "" || chartutil.IsCompatibleRange(constraint, version)
}

// lockedDependencies returns the entries of the chart's lock file or, without one, those of Chart.yaml.
// The digests are those of https://github.com/helm/helm/blob/v4.3.3/internal/resolver/resolver.go
func lockedDependencies(c *chart.Chart) ([]*chart.Dependency, error) {
	if c.Lock == nil {
		return c.Metadata.Dependencies, nil
	}
	locked := c.Lock.Dependencies
	if slices.Contains(locked, nil) {
		return nil, refused("the chart's lock file has an empty entry")
	}
	// Helm first puts the address of a repository in the place of its alias. Only the lock file tells that address here.
	asked := slices.Clone(c.Metadata.Dependencies)
	for i, d := range asked[:min(len(asked), len(locked))] {
		if strings.HasPrefix(d.Repository, "@") || strings.HasPrefix(d.Repository, "alias:") {
			asked[i] = new(*d)
			asked[i].Repository = locked[i].Repository
		}
	}
	digest := func(text []byte, _ error) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(text)) } // it was read as JSON
	current := digest(json.Marshal([2][]*chart.Dependency{asked, locked}))
	ofHelm2 := digest(json.Marshal(map[string][]*chart.Dependency{"dependencies": c.Metadata.Dependencies}))
	isV1 := c.Metadata.APIVersion == chart.APIVersionV1
	switch {
	case c.Lock.Digest == current, isV1 && c.Lock.Digest == ofHelm2:
		return locked, nil
	case isV1:
		return nil, refused("requirements.lock is out of sync with requirements.yaml: run `helm dependency update`")
	}
	return nil, refused("Chart.lock is out of sync with the dependencies in Chart.yaml: run `helm dependency update`")
}

// localFolder returns the folder of a file:// dependency, and "" for any other.
func localFolder(d *chart.Dependency, dir string) string {
	path, local := strings.CutPrefix(d.Repository, "file://")
	switch {
	case !local:
		return ""
	case filepath.IsAbs(path):
		return path
	}
	return filepath.Join(dir, path)
}

func dependencySource(parent *chart.Chart, d *chart.Dependency, dir string) (spec.Source, error) {
	// An alias such as "@stable" lives in the user's Helm state, which Seatrial does not read.
	if !strings.Contains(d.Repository, "://") {
		if i := slices.IndexFunc(parent.Dependencies(), fits(&chart.Dependency{Name: d.Name})); i >= 0 {
			return spec.Source{}, otherVersion(parent, d, parent.Dependencies()[i].Metadata.Version)
		}
		return spec.Source{}, missing(d.Name)
	}
	if _, err := semver.NewConstraint(d.Version); err != nil {
		return spec.Source{}, refused("the dependency %s needs a version or a constraint in Chart.yaml, and has %q", d.Name, d.Version)
	}
	folder := localFolder(d, dir)
	if registry.IsOCI(d.Repository) {
		return spec.Source{URL: strings.TrimSuffix(d.Repository, "/") + "/" + d.Name, Version: d.Version}, nil
	} else if folder == "" {
		return spec.Source{Repo: d.Repository, Chart: d.Name, Version: d.Version}, nil
	}
	name := manifest.ShortPath(folder)
	found := manifest.ReadChart(folder)
	switch {
	case found.Name == "":
		return spec.Source{}, refused("the dependency %s is not a chart: %s has no valid Chart.yaml", d.Name, name)
	case found.Name != d.Name:
		return spec.Source{}, refused("the chart in %s is named %s, but Chart.yaml asks for %s", name, found.Name, d.Name)
	case !inRange(d.Version, found.Version):
		return spec.Source{}, otherVersion(parent, d, found.Version)
	}
	return spec.Source{Path: folder}, nil
}

func otherVersion(parent *chart.Chart, d *chart.Dependency, found string) error {
	asker := "Chart.yaml"
	if parent.Lock != nil {
		asker = "the lock file"
	}
	return refused("the dependency %s has version %s, but %s asks for %s", d.Name, found, asker, d.Version)
}
