package spec

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/versions"
)

// A previous is the release that upgrades start from: a version, a source, or a mapping of how it differs.
type previous struct {
	position `yaml:"-"`
	content  `yaml:",inline"`

	// text and source are the short forms.
	text   string
	source *source
}

func (p *previous) shortForm(node *yaml.Node) any {
	if node.Kind == yaml.ScalarNode {
		return &p.text
	}
	if slices.ContainsFunc([]string{"path", "url", "repo", "git"}, func(key string) bool { return valueOf(node, key) != nil }) {
		return &p.source
	}
	return nil
}

// cleared reports whether this is "upgradeFrom: {}", which takes an inherited one away.
func (p *previous) cleared() bool { return p.text == "" && len(p.node.Content) == 0 }

// isVersion tells a release, a commit or a branch from a path or an address.
func (p *previous) isVersion() bool {
	if isPath(p.text) || strings.Contains(p.text, "/") {
		return false
	}
	return releasePattern.MatchString(p.text) || !holds(p.dir, p.text)
}

// longForm turns the short forms into keys. Current tells what a folder in git holds.
func (p *previous) longForm(current sources) (c content, err error) {
	c = p.content
	switch s := p.source; {
	case s == nil && p.text == "":
	case s == nil && p.isVersion():
		c.Version = p.text
	case s == nil:
		c.sources, err = classify([]word{{p.position, p.text}})
	case s.Path != "" || s.URL != "" && !s.takesVersion():
		c.sources, err = classify([]word{{p.position, s.Path + s.URL}})
	case s.Git == "" || current.Chart != nil:
		c.Chart = s
	case current.Kustomize != nil:
		c.Kustomize = s
	default:
		c.Manifests = []source{*s}
	}
	return c, err
}

// resolvePrevious works out the upgradeFrom release, which takes the definition's overrides for its own version.
func (l *library) resolvePrevious(current resolved, ls layers, kubernetes versions.Release) (resolved, error) {
	p := current.UpgradeFrom
	own, err := p.longForm(current.sources)
	if err != nil {
		return resolved{}, err
	}
	version := ls.version(kubernetes, own.stated())
	active := ls.at(kubernetes, version)
	if own.Version != "" && !own.given() {
		if own.sources = active.versioned(); !own.given() {
			return resolved{}, p.errorf("%q is no file or folder, and cannot be a version, since the add-on's source has no {version}: give the old release's source", own.Version)
		}
	}
	if own.Values != nil || own.ValuesFiles != nil {
		for i, inherited := range active {
			if inherited.inMatrix {
				bare := inherited.settings
				bare.Values, bare.ValuesFiles = nil, nil
				active[i].variant = &variant{settings: bare}
			}
		}
	}
	top := settings{position: p.position, content: own}
	r, err := l.build(current.release.Name, append(active, layer{variant: &variant{settings: top}}), version)
	r.release.ReleaseName, r.release.Namespace = current.release.ReleaseName, current.release.Namespace
	return r, err
}

// versioned returns the uppermost source that can give another version, so that a local
// chart can be upgraded to from the definition's published one.
func (ls layers) versioned() sources {
	for _, l := range slices.Backward(ls) {
		if slices.ContainsFunc(l.list(), func(s source) bool { return s.hasPlaceholder() }) {
			return l.sources
		}
		if slices.ContainsFunc(l.list(), func(s source) bool { return s.takesVersion() }) {
			return l.each(func(s source) source {
				s.Source = s.unpinned()
				return s
			})
		}
	}
	return sources{}
}

func (s Source) unpinned() Source {
	if !s.hasPlaceholder() {
		s.Version, s.Ref = "", ""
	}
	if s.BuiltFrom != nil {
		s.BuiltFrom = new(s.BuiltFrom.unpinned())
	}
	return s
}
