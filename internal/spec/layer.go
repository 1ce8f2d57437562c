package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/versions"
)

// A layer is what one definition, matrix entry or variant says about an add-on.
type layer struct {
	*variant
	// inMatrix is set for the matrix and the flags, and not for a definition that they use.
	inMatrix bool
}

// layers are laid over each other in order: the last one wins.
type layers []layer

// version returns the add-on's version on a cluster. If wanted is set, it replaces what the layers say.
func (ls layers) version(kubernetes versions.Kubernetes, wanted string) string {
	var said, commits []string
	for _, l := range ls {
		said = append(said, l.stated())
		commits = append(commits, l.Version)
		for _, o := range l.Overrides {
			if o.When.holds(kubernetes, "") {
				said = append(said, o.stated())
			}
			for _, c := range o.When.Version {
				commits = append(commits, c.text)
			}
		}
	}
	first := cmp.Or(said...)
	slices.Reverse(said)
	version := cmp.Or(wanted, cmp.Or(said...))
	// Add the v that the definition writes, since tags and addresses are matched by their text.
	if releasePattern.MatchString(version) && releasePattern.MatchString(first) && strings.HasPrefix(first, "v") {
		return "v" + strings.TrimPrefix(version, "v")
	}
	for _, commit := range commits {
		if abbreviates(version, commit) {
			version = commit
		}
	}
	return version
}

// stated returns the version that is given, or else the release that the chart is pinned to.
func (c content) stated() string {
	if c.Version == "" && c.Chart != nil && releasePattern.MatchString(c.Chart.Version+c.Chart.Ref) {
		return c.Chart.Version + c.Chart.Ref
	}
	return c.Version
}

// at returns the layers with the overrides that hold, each as a layer of its own.
func (ls layers) at(kubernetes versions.Kubernetes, version string) (active layers) {
	for _, l := range ls {
		active = append(active, l)
		for _, o := range l.Overrides {
			if o.When.holds(kubernetes, version) {
				active = append(active, layer{&variant{settings: o.settings}, l.inMatrix})
			}
		}
	}
	return active
}

// claims reports whether the add-on claims a version of Kubernetes.
func (ls layers) claims(kubernetes versions.Kubernetes) bool {
	claim := ls.at(kubernetes, ls.version(kubernetes, "")).merge().Kubernetes
	return claim == nil || claim.Has(kubernetes)
}

// merge flattens the layers. It leaves out the version and the values, which version and valuesOf work out.
func (ls layers) merge() (m settings) {
	for _, l := range ls {
		m.position = l.position
		if l.given() {
			m.sources = l.sources
		}
		m.ReleaseName = cmp.Or(l.ReleaseName, m.ReleaseName)
		m.Namespace = cmp.Or(l.Namespace, m.Namespace)
		m.Apply = cmp.Or(l.Apply, m.Apply)
		m.Wait = cmp.Or(l.Wait, m.Wait)
		m.Timeout = cmp.Or(l.Timeout, m.Timeout)
		m.CRDs = cmp.Or(l.CRDs, m.CRDs)
		m.HelmTest = cmp.Or(l.HelmTest, m.HelmTest)
		m.Smoke = cmp.Or(l.Smoke, m.Smoke)
		m.Cluster = cmp.Or(l.Cluster, m.Cluster)
		m.UpgradeFrom = replaced(m.UpgradeFrom, l.UpgradeFrom)
		m.Installers = replaced(m.Installers, l.Installers)
		m.Images = overlay(m.Images, byImageName(l.Images))
		m.Requires = replaced(m.Requires, l.Requires)
		m.Kubernetes = replaced(m.Kubernetes, l.Kubernetes)
		m.Intercepts = replaced(m.Intercepts, l.Intercepts)
		m.Allow = extended(m.Allow, l.Allow)
		m.Known = extended(m.Known, l.Known)
		m.Expect = extended(slices.DeleteFunc(m.Expect, func(e Expectation) bool {
			return slices.ContainsFunc(l.Expect, e.sameObject)
		}), l.Expect)
	}
	return m
}

func replaced[S ~[]E, E any](base, over S) S {
	if over != nil {
		return over
	}
	return base
}

// extended adds over to base, unless over is an empty list, which clears it.
func extended[E any](base, over []E) []E {
	if over != nil && len(over) == 0 {
		return nil
	}
	return slices.Concat(base, over)
}

func (e Expectation) sameObject(other Expectation) bool {
	return e.Name != "" && e.Name == other.Name && e.Namespace == other.Namespace && e.Kind == other.Kind && e.APIVersion == other.APIVersion
}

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
