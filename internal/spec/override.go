package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/versions"
)

var (
	releasePattern = regexp.MustCompile(`^v?(\d+\.\d+(?:\.\d+)?)(?:[-+][0-9A-Za-z.+-]+)?$`)
	commitPattern  = regexp.MustCompile(`^[0-9a-f]{7,40}$`)
)

// An override changes an add-on for some versions of Kubernetes or of the add-on.
type override struct {
	// When is the condition. All of its keys must hold.
	When     *when `yaml:"when" jsonschema:"required"`
	settings `yaml:",inline"`
}

type when struct {
	// Kubernetes holds for a cluster of one of these versions.
	Kubernetes versions.Set `yaml:"kubernetes"`
	// Version holds where the add-on's version meets one of these constraints, or is one of these commits.
	Version []constraint `yaml:"version"`
}

// A constraint is a range of releases, such as "<1.9", or a commit.
type constraint struct {
	text     string
	releases *semver.Constraints
}

func (o *override) check(at position) error {
	switch {
	case o.When.Kubernetes == nil && len(o.When.Version) == 0:
		return at.key("when").errorf("when needs kubernetes or version")
	case len(o.When.Version) > 0 && o.Version != "":
		return at.key("version").errorf("an override that depends on the version cannot also set it")
	}
	return o.settings.check(at)
}

func (w when) holds(kubernetes versions.Kubernetes, version string) bool {
	met := slices.ContainsFunc(w.Version, func(c constraint) bool { return c.allows(version) })
	return (met || len(w.Version) == 0) && (w.Kubernetes == nil || w.Kubernetes.Has(kubernetes))
}

func (c *constraint) shortForm(*yaml.Node) any { return &c.text }

func (c *constraint) check(at position) (err error) {
	if commitPattern.MatchString(c.text) {
		return nil
	}
	if c.releases, err = semver.NewConstraint(c.text); err != nil {
		return at.errorf("%q is neither a version constraint, such as \">=1.9 <1.12\", nor a commit", c.text)
	}
	return nil
}

// allows counts a pre-release as the release that it leads to.
func (c constraint) allows(version string) bool {
	if c.releases == nil {
		return abbreviates(version, c.text) || abbreviates(c.text, version)
	}
	match := releasePattern.FindStringSubmatch(version)
	if match == nil {
		return false
	}
	release, err := semver.NewVersion(match[1])
	return err == nil && c.releases.Check(release)
}

// abbreviates reports whether short is a commit and stands for long.
func abbreviates(short, long string) bool {
	return commitPattern.MatchString(short) && commitPattern.MatchString(long) && strings.HasPrefix(long, short)
}

// fill returns a function that replaces the placeholders for a version. Without a version they stay.
func fill(version string) func(string) string {
	if version == "" {
		return func(text string) string { return text }
	}
	bare := version
	if releasePattern.MatchString(version) {
		bare = strings.TrimPrefix(version, "v")
	}
	return strings.NewReplacer("{version}", version, "{semver}", bare).Replace
}
