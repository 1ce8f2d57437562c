package history

import (
	"context"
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

func (h *history) LastPublished(s spec.Source, version, checkout string) (spec.Previous, error) {
	return h.releases.Do(h.ctx, strings.Join([]string{s.String(), version, checkout}, "\n"), func(context.Context) (spec.Previous, error) {
		fetcher, err := h.fetcher()
		if err != nil {
			return spec.Previous{}, err
		}
		if s.Git != "" {
			return h.tagBefore(fetcher, s, version)
		}
		return h.chartBefore(fetcher, s, version, checkout)
	})
}

// chartBefore lets the fetcher resolve constraints, so that a mirror and the offline cache answer as the repository would.
func (h *history) chartBefore(fetcher *source.Fetcher, s spec.Source, version, checkout string) (spec.Previous, error) {
	s.BuiltFrom = nil
	newest := func(constraint string) (source.Local, error) {
		s.Version = constraint
		local, err := fetcher.Fetch(h.ctx, s)
		if err != nil {
			return local, fmt.Errorf("%w: %w", ErrFetch, err)
		}
		return local, nil
	}
	var below string
	if !isUnnumbered(version) {
		if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err != nil {
			current, err := newest(version)
			if err != nil {
				return spec.Previous{}, err
			}
			version = current.Version
		}
		current, err := semver.NewVersion(version)
		if err != nil {
			return spec.Previous{}, fmt.Errorf("the version %q: %w", version, err)
		}
		below = "<" + core(current).String()
		// A checkout often keeps the version of its last release until the next one.
		if checkout != "" {
			if same, err := newest(core(current).String()); err == nil && source.TemplatesDiffer(same.Path, checkout) {
				return spec.Previous{Name: same.Version, Version: same.Version}, nil
			}
		}
	}
	last, err := newest(below)
	if source.LacksVersion(err) {
		return spec.Previous{None: "no release before " + version + " is published"}, nil
	}
	return spec.Previous{Name: last.Version, Version: last.Version}, err
}

// isUnnumbered reports whether version is a branch, a commit or the placeholder 0.0.0, which count as later than every release.
func isUnnumbered(version string) bool {
	_, err := semver.NewConstraint(version)
	return version != "" && err != nil || strings.HasPrefix(strings.TrimPrefix(version, "v"), "0.0.0")
}

// tagBefore finds a remote repository's tag. A ref such as "mine-{semver}" tells which tags count.
func (h *history) tagBefore(fetcher *source.Fetcher, s spec.Source, version string) (spec.Previous, error) {
	names, err := fetcher.Tags(h.ctx, s.Git)
	if err != nil {
		return spec.Previous{}, fmt.Errorf("%w: %w", ErrFetch, err)
	}
	prefix, _, _ := strings.Cut(s.Ref, "{")
	// Without a version the default branch is under test, which is later than every release.
	version = strings.TrimPrefix(version, prefix)
	current, notRelease := semver.NewVersion(version)
	tags := slices.DeleteFunc(versionTags(names), func(t tag) bool {
		return !t.isRelease() || !strings.HasPrefix(t.name, prefix) || len(t.prefix) > len(prefix)
	})
	if len(tags) == 0 {
		return spec.Previous{}, fmt.Errorf("the repository has no tag such as %s1.2.3", prefix)
	}
	i := slices.IndexFunc(tags, func(t tag) bool { return notRelease != nil || isUnnumbered(version) || t.version.LessThan(current) })
	if i < 0 {
		return spec.Previous{None: "no tag marks a release before " + version}, nil
	}
	return spec.Previous{Name: tags[i].name, Version: strings.TrimPrefix(tags[i].name, prefix)}, nil
}
