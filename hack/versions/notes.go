package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// A release is one of kind's, as GitHub's API gives it.
type release struct {
	Tag        string    `json:"tag_name"`
	Notes      string    `json:"body"`
	Published  time.Time `json:"published_at"`
	Draft      bool      `json:"draft"`
	Prerelease bool      `json:"prerelease"`
}

type image struct {
	ref          string
	minor, patch int
	// kind is the release that published it.
	kind string
}

const tagPattern = `kindest/node:v1\.(\d{1,3})\.(\d{1,3})`

var (
	publishedPattern = regexp.MustCompile(tagPattern + `@sha256:[0-9a-f]{64}\b`)
	// A row of the table may have no digest yet.
	rowPattern = regexp.MustCompile(tagPattern + `.*`)
)

func imagesIn(pattern *regexp.Regexp, text string) (images []image) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		minor, _ := strconv.Atoi(match[1]) // the pattern takes only a few digits
		patch, _ := strconv.Atoi(match[2])
		images = append(images, image{ref: match[0], minor: minor, patch: patch})
	}
	return images
}

// newestImages returns each minor's newest patch, as the last release to publish that patch built it.
func newestImages(input io.Reader) (map[int]image, error) {
	var releases []release
	for decoder := json.NewDecoder(input); decoder.More(); { // gh prints one list for each page
		var page []release
		if err := decoder.Decode(&page); err != nil {
			return nil, fmt.Errorf("the input is not GitHub's list of releases: %w", err)
		}
		releases = append(releases, page...)
	}
	slices.SortStableFunc(releases, func(a, b release) int { return a.Published.Compare(b.Published) })
	newest := map[int]image{}
	for _, r := range releases {
		for _, found := range imagesIn(publishedPattern, r.Notes) {
			if found.kind = r.Tag; !r.Draft && !r.Prerelease && found.patch >= newest[found.minor].patch {
				newest[found.minor] = found
			}
		}
	}
	if len(newest) == 0 {
		return nil, errors.New("the release notes name no node image with a digest")
	}
	return newest, nil
}
