package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// isRelease reports whether version asks for a published chart, and not for a commit or a branch.
func isRelease(version string) bool {
	_, err := semver.NewConstraint(cmp.Or(version, "*"))
	return err == nil && !commitLike.MatchString(version)
}

// pickVersion returns the index of the version that Helm would take: the one that is spelled
// like want, or else the newest that meets want as a constraint. No constraint skips pre-releases.
func pickVersion(versions []string, want string) (int, error) {
	if i := slices.Index(versions, want); i >= 0 {
		return i, nil
	}
	constraint, err := semver.NewConstraint(cmp.Or(want, "*"))
	if err != nil {
		return 0, fmt.Errorf("%q is neither a version nor a constraint", want)
	}
	var valid []*semver.Version
	for _, text := range versions {
		if v, err := semver.NewVersion(text); err == nil {
			valid = append(valid, v)
		}
	}
	slices.SortStableFunc(valid, func(a, b *semver.Version) int { return b.Compare(a) })
	if i := slices.IndexFunc(valid, constraint.Check); i >= 0 {
		return slices.Index(versions, valid[i].Original()), nil
	}
	var newest []string
	for _, v := range valid[:min(len(valid), 5)] {
		newest = append(newest, v.Original())
	}
	return 0, fmt.Errorf("no version matches %q; the newest are [%s]", cmp.Or(want, "*"), strings.Join(newest, " "))
}
