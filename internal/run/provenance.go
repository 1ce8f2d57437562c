package run

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/report"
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
