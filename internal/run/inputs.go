package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// noteInputs records what went into the cell, so that a merge can tell whether other runs had the same.
func (r *cellRun) noteInputs() {
	r.result.InstallerVersion = installers.Named(r.cell.Installer()).Version()
	r.noteSources("addon", r.packages.current)
	if r.packages.previous != nil {
		r.noteSources("previous", r.packages.previous)
	}
	for _, pkg := range r.packages.requires {
		r.noteSources("prerequisite", pkg)
	}
}

func (r *cellRun) noteSources(role string, pkg *install.Package) {
	selection := r.options.Selection
	fromFlag := role == "addon" && len(selection.Sources) > 0 || role == "previous" && selection.UpgradeFrom != ""
	declared := []string{pkg.Release.Name}
	for _, s := range pkg.Release.Sources() {
		declared = append(declared, portableName(s, selection.File, fromFlag))
	}
	for i, s := range pkg.Sources {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %d", declared, i))
		r.result.Sources = append(r.result.Sources, report.Source{
			Role: role, Name: s.Name, Digest: s.Digest, Mirror: s.Mirror, ID: fmt.Sprintf("%x", sum[:6]),
		})
	}
}

func isLocal(s spec.Source) bool { return s.URL == "" && s.Repo == "" && s.Git == "" }

// portableName names a source as every checkout would. A matrix may pick another source for each version, so its
// paths count, as seen from its folder. A path on the command line is the one source of its run, wherever it lies.
func portableName(s spec.Source, matrix string, fromFlag bool) string {
	switch {
	case !isLocal(s):
		return redact.URLs(s.String())
	case fromFlag:
		return ""
	}
	root, _ := filepath.Abs(filepath.Dir(matrix)) // An error leaves it empty, and Rel then fails.
	if relative, err := filepath.Rel(root, s.Path); err == nil {
		return relative
	}
	return s.Path
}

func (r *cellRun) noteImages(images []evidence.Image) {
	for _, image := range images {
		entry := report.Image{Name: image.Name, Origin: image.Origin, From: image.From, Digest: image.Digest}
		if image.Public {
			entry.Public = report.Published
		} else if image.Private != "" {
			entry.Public = report.NotYetPublished
		}
		if !slices.Contains(r.result.Images, entry) {
			r.result.Images = append(r.result.Images, entry)
		}
	}
}

// packages are what one cell installs.
type packages struct {
	current, previous *install.Package
	later, requires   []*install.Package
	requiresFrom      []*install.Package
}

// fetch stops at the first release that it cannot get.
func (env *environment) fetch(ctx context.Context, cell spec.Cell) (p packages, err error) {
	get := func(prefix string, release spec.Release) (pkg *install.Package) {
		if err == nil {
			if pkg, err = env.openPackage(ctx, env.sources, release); err != nil {
				err = fmt.Errorf("%s%w", prefix, err)
			}
		}
		return pkg
	}
	p.current = get("", cell.Current())
	if older := cell.Older(); older != nil {
		p.previous = get("upgradeFrom: ", *older)
		p.later = lists.Map(cell.Releases[1:len(cell.Releases)-1], func(r spec.Release) *install.Package { return get("upgradeFrom: ", r) })
	}
	for _, release := range cell.Requires {
		p.requires = append(p.requires, get("prerequisite "+release.Name+": ", release))
	}
	for _, release := range cell.RequiresFrom {
		p.requiresFrom = append(p.requiresFrom, get("upgradeFrom of the prerequisite "+release.Name+": ", release))
	}
	return p, err
}

// judgeListing has the release under test judged by its repository's index, which takes no cluster.
// fetchErr is the outcome of fetching the cell's packages. It reports whether the cell has failed.
func (r *cellRun) judgeListing(ctx context.Context, fetchErr error) (failed bool) {
	release := r.cell.Current()
	listing := evidence.Listing{Release: evidence.Ref{Kind: "Release", Name: cmp.Or(release.ReleaseName, release.Name)}}
	if current := r.packages.current; current != nil && len(current.Sources) > 0 {
		chart := current.Sources[0]
		listing.Source = chart.Name
		listing.Digest = chart.Digest
		listing.IndexDigest = chart.IndexDigest
	} else if release.Chart != nil && (errors.Is(fetchErr, source.ErrArchiveAbsent) || source.LacksVersion(fetchErr)) {
		// What is missing may be a dependency or an older release, so the chart is asked for alone.
		switch _, err := r.sources.Fetch(ctx, *release.Chart); {
		case errors.Is(err, source.ErrArchiveAbsent):
			listing.Absent = err.Error()
		case source.LacksVersion(err):
			listing.Unlisted = err.Error()
		}
	}
	result := diagnose.JudgeListing(listing)
	r.outcome.Findings = append(r.outcome.Findings, result.Findings...)
	return result.Failed()
}
