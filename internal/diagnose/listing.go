package diagnose

import (
	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

// JudgeListing compares a published chart with what its repository's index says of it.
// It is no row of the rules because it runs before there is a cluster.
func JudgeListing(l evidence.Listing) Result {
	f := Finding{Object: l.Release, Final: true}
	switch {
	case l.Absent != "":
		f.Cause = cause.InstallFailed
		f.Evidence = []Line{{"error", l.Absent}}
		f.Message = "Its repository's index lists this version, but the chart's archive cannot be downloaded."
		f.Hint = "upload the archive, or correct its URL in the repository's index.yaml"
	case l.Unlisted != "":
		f.Cause = cause.InstallFailed
		f.Evidence = []Line{{"error", l.Unlisted}}
		f.Message = "Its repository answers, and does not have this version."
		f.Hint = "publish the version, or correct it in the matrix"
	case l.IndexDigest != "":
		f.Cause = cause.InvalidDocument
		f.Warning = true
		f.Evidence = []Line{{"chart", l.Source}, {"archive", l.Digest}, {"index", l.IndexDigest}}
		f.Message = "Its repository's index lists a digest that is not the archive's. Helm accepts that, but a tool that checks it will not."
		f.Hint = "run `helm repo index` again, and publish a changed chart under a new version"
	default:
		return Result{}
	}
	return Result{Findings: []Finding{f}}
}
