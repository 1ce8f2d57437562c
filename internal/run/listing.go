package run

import (
	"cmp"
	"context"
	"errors"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/source"
)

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
