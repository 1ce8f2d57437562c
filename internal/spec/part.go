package spec

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
)

// A Part says which share of which plan a selection is, so that shards can be told to belong together.
type Part struct {
	// Digest is equal for the shards of one selection, and Cells is the number of cells in them all.
	Digest string `json:"digest"`
	Cells  int    `json:"cells"`
	// Shard is this run's part, from 1, of Shards.
	Shard  int `json:"shard"`
	Shards int `json:"shards"`
}

// Sharded reports whether the selection is only a part of its plan.
func (p Part) Sharded() bool { return p.Shards > 1 }

// Part plans all shards. It fails where Plan does. The digest is the same in every checkout, since it leaves out local paths
// and the credentials in addresses. It does not cover what is in a chart, a manifest or an image.
func (s Selection) Part() (Part, error) {
	cells, shard, err := s.plan()
	if err != nil {
		return Part{}, err
	}
	hash := sha256.New()
	encoder := json.NewEncoder(hash) // which writes a map in the order of its keys
	digests := valueDigests{}
	for _, c := range cells {
		c = c.portable()
		digests.abridge(c.Releases)
		digests.abridge(c.Requires)
		c.PlainValues = nil // they change no more than a warning
		if err := encoder.Encode(c); err != nil {
			return Part{}, fmt.Errorf("identifying the plan: %w", err)
		}
	}
	return Part{fmt.Sprintf("sha256:%x", hash.Sum(nil)), len(cells), shard.index, shard.count}, nil
}

// valueDigests holds the digests of values by their address. Cells share their values, so each set is hashed once.
type valueDigests map[uintptr]map[string]any

// abridge replaces the releases' values with their digest.
func (d valueDigests) abridge(releases []Release) {
	for i, r := range releases {
		address := reflect.ValueOf(r.Values).Pointer()
		if d[address] == nil {
			d[address] = map[string]any{"digest": digestOf(r.Values)}
		}
		releases[i].Values = d[address]
	}
}

// portable returns a copy of the cell without what differs from one machine to the next.
func (c Cell) portable() Cell {
	scenario := *c.Scenario
	scenario.Path = ""
	scenario.Steps = slices.Clone(scenario.Steps)
	for i, step := range scenario.Steps {
		if step.Apply != nil {
			scenario.Steps[i].Apply = &Manifest{Objects: step.Apply.Objects}
		}
	}
	c.Scenario = &scenario
	c.Releases = portableReleases(c.Releases)
	c.Requires = portableReleases(c.Requires)
	c.RequiresFrom = portableReleases(c.RequiresFrom)
	c.Images = overlay(c.Images, nil)
	c.PrerequisiteImages = overlay(c.PrerequisiteImages, nil)
	for _, images := range []map[string]string{c.Images, c.PrerequisiteImages} {
		for image, ref := range images {
			images[image] = portablePlace(ref)
		}
	}
	return c
}

func (s *Smoke) portable() *Smoke {
	if s == nil {
		return nil
	}
	copied := *s
	copied.Apply = ""
	return &copied
}

func portableReleases(releases []Release) (copies []Release) {
	for _, r := range releases {
		r.Chart = r.Chart.portable()
		r.Kustomize = r.Kustomize.portable()
		r.Smoke = r.Smoke.portable()
		r.Manifests = slices.Clone(r.Manifests)
		for i, manifest := range r.Manifests {
			r.Manifests[i] = *manifest.portable()
		}
		copies = append(copies, r)
	}
	return copies
}

func (s *Source) portable() *Source {
	if s == nil {
		return nil
	}
	copied := *s
	for _, place := range []*string{&copied.Path, &copied.URL, &copied.Repo, &copied.Git} {
		*place = portablePlace(*place)
	}
	copied.BuiltFrom = s.BuiltFrom.portable()
	return &copied
}

// portablePlace drops a local path, and the user of an address, since each CI job may have a token of its own.
func portablePlace(place string) string {
	switch address, err := url.Parse(place); {
	case filepath.IsAbs(place), err == nil && address.Scheme == "file":
		return "local"
	case err == nil && address.User != nil:
		address.User = nil
		return address.String()
	}
	return place
}
