package history

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// ErrFetch marks a source whose releases could not be fetched. That is no mistake in the matrix.
var ErrFetch = errors.New("fetch its releases")

func (h *history) VersionBefore(s spec.Source, version string) (string, error) {
	return remember(h.versions, [2]string{s.String(), version}, func() (string, error) {
		fetcher, err := h.fetcher()
		if err != nil {
			return "", err
		}
		if s.Git != "" {
			return h.tagBefore(fetcher, s, version)
		}
		return h.chartBefore(fetcher, s, version)
	})
}

// chartBefore lets the fetcher resolve constraints, so that a mirror and the offline cache answer as the repository would.
func (h *history) chartBefore(fetcher *source.Fetcher, s spec.Source, version string) (string, error) {
	newest := func(constraint string) (string, error) {
		s.Version, s.BuiltFrom = constraint, nil
		local, err := fetcher.Fetch(h.ctx, s)
		if err != nil {
			return "", fmt.Errorf("%w: %w", ErrFetch, err)
		}
		return local.Version, nil
	}
	if isRevision(version) {
		return newest("")
	}
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err != nil {
		if version, err = newest(version); err != nil {
			return "", err
		}
	}
	current, err := semver.NewVersion(version)
	if err != nil {
		return "", fmt.Errorf("the version %q: %w", version, err)
	}
	return newest(fmt.Sprintf("<%d.%d.%d", current.Major(), current.Minor(), current.Patch()))
}

// isRevision reports whether version is a branch or a commit, which counts as later than every release.
func isRevision(version string) bool {
	_, err := semver.NewConstraint(version)
	return version != "" && err != nil
}

// tagBefore returns the version of a remote repository's tag. A ref such as "mine-{semver}" tells which tags count.
func (h *history) tagBefore(fetcher *source.Fetcher, s spec.Source, version string) (string, error) {
	names, err := fetcher.Tags(h.ctx, s.Git)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrFetch, err)
	}
	prefix, _, _ := strings.Cut(s.Ref, "{")
	// Without a version the default branch is under test, which is later than every release.
	current, notRelease := semver.NewVersion(strings.TrimPrefix(version, prefix))
	tags := releaseTags(names)
	i := slices.IndexFunc(tags, func(t tag) bool {
		return strings.HasPrefix(t.name, prefix) && len(t.prefix) <= len(prefix) && (notRelease != nil || t.version.LessThan(current))
	})
	if i < 0 {
		return "", fmt.Errorf("the repository has no tag such as %s1.2.3 of an earlier release", prefix)
	}
	return strings.TrimPrefix(tags[i].name, prefix), nil
}
