package run

import (
	"encoding/json"
	"slices"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/step"
)

func (p packages) sources() []report.Source {
	var sources []report.Source
	add := func(role string, pkg *install.Package) {
		for _, s := range pkg.Sources {
			sources = append(sources, report.Source{Role: role, Name: s.Name, Digest: s.Digest, Mirror: s.Mirror})
		}
	}
	add("addon", p.current)
	if p.previous != nil {
		add("previous", p.previous)
	}
	for _, pkg := range p.requires {
		add("prerequisite", pkg)
	}
	return sources
}

func (t *trial) noteImages(actor *step.Actor) {
	for _, image := range actor.Images() {
		entry := report.Image{Name: image.Name, Origin: image.Origin, From: image.From, Digest: image.Digest}
		if image.Public {
			entry.Public = report.Published
		} else if image.Private != "" {
			entry.Public = report.NotYetPublished
		}
		if !slices.Contains(t.result.Images, entry) {
			t.result.Images = append(t.result.Images, entry)
		}
	}
}

// values gives the chart's values and --set arguments. It waits for the cell's end, when the redactor knows most.
func (r *cellRun) values() json.RawMessage {
	release := r.cell.Release
	if r.packages.current == nil || len(release.Values)+len(release.Set) == 0 {
		return nil
	}
	values, err := install.Values(release)
	if err != nil {
		return nil
	}
	text, _ := json.Marshal(values) // they were decoded from YAML as JSON
	return r.redactor.JSON(text)
}

// learnSecrets takes the secrets in the values, which an error or the repeat command may echo before anything is rendered.
func (r *cellRun) learnSecrets() {
	releases := append([]spec.Release{r.cell.Release}, r.cell.Requires...)
	if r.cell.Previous != nil {
		releases = append(releases, *r.cell.Previous)
	}
	for _, release := range releases {
		for _, secret := range (&install.Package{Release: release}).SecretValues() {
			r.redactor.Learn(secret)
		}
	}
}
