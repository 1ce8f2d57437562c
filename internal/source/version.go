package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/seatrial/seatrial/internal/lists"
)

// ErrNoVersion means that a repository or a registry has answered, and lacks the version.
var ErrNoVersion = errors.New("no version matches")

// isRelease reports whether version asks for a published chart, and not for a commit or a branch.
func isRelease(version string) bool {
	_, err := semver.NewConstraint(cmp.Or(version, "*"))
	return err == nil && !commitLike.MatchString(version)
}

// pickVersion returns the index of the version that Helm would take: the one that is spelled
// like want, or else the newest that meets want as a constraint. No constraint skips pre-releases.
// See https://github.com/helm/helm/blob/v3.22.1/pkg/repo/index.go
func pickVersion(versions []string, want string) (int, error) {
	if i := slices.Index(versions, want); i >= 0 {
		return i, nil
	}
	want = cmp.Or(want, "*")
	if _, err := semver.NewConstraint(want); err != nil {
		return 0, fmt.Errorf("%q is neither a version nor a constraint", want)
	}
	index := repo.NewIndexFile()
	for _, version := range versions {
		index.Entries[""] = append(index.Entries[""], &repo.ChartVersion{Metadata: &chart.Metadata{Version: version}})
	}
	index.SortEntries()
	if found, err := index.Get("", want); err == nil {
		return slices.Index(versions, found.Version), nil
	}
	newest := lists.Map(index.Entries[""][:min(len(versions), 5)], func(v *repo.ChartVersion) string { return v.Version })
	return 0, fmt.Errorf("%w %q; the newest are %v", ErrNoVersion, want, newest)
}
