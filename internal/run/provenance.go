package run

import (
	"slices"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/report"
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
