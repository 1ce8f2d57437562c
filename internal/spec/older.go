package spec

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/versions"
)

// An upgradeFrom is a release that upgrades start from: a version, a source, or a mapping of how it differs.
type upgradeFrom struct {
	position `yaml:"-"`
	content  `yaml:",inline"`

	// text and source are the short forms.
	text   string
	source *source
}

func (u *upgradeFrom) shortForm(node *yaml.Node) any {
	if node.Kind == yaml.ScalarNode {
		return &u.text
	}
	if slices.ContainsFunc([]string{"path", "url", "repo", "git"}, func(key string) bool { return valueOf(node, key) != nil }) {
		return &u.source
	}
	return nil
}

// cleared reports whether this is "upgradeFrom: {}", which takes an inherited one away.
func (u *upgradeFrom) cleared() bool { return u.text == "" && len(u.node.Content) == 0 }

// isVersion tells a release, a commit or a branch from a path or an address.
func (u *upgradeFrom) isVersion() bool {
	if isPath(u.text) || strings.Contains(u.text, "/") {
		return false
	}
	return releasePattern.MatchString(u.text) || !Holds(u.dir, u.text)
}

// longForm turns the short forms into keys. Current tells what a folder in git holds.
func (u *upgradeFrom) longForm(current sources) (c content, err error) {
	c = u.content
	switch s := u.source; {
	case s == nil && u.text == "":
	case s == nil && u.isVersion():
		c.Version = u.text
	case s == nil:
		c.sources, err = classify([]word{{u.position, u.text}})
	case s.Path != "" || s.URL != "" && !s.takesVersion():
		c.sources, err = classify([]word{{u.position, s.Path + s.URL}})
	case s.Git == "" || current.Chart != nil:
		c.Chart = s
	case current.Kustomize != nil:
		c.Kustomize = s
	default:
		c.Manifests = []source{*s}
	}
	return c, err
}

// label names the entry by its version, or by its path as written. Of an address it takes only the end, which has no credentials.
func (u *upgradeFrom) label() string {
	s := Source{Path: u.text}
	switch {
	case u.source != nil:
		s = u.source.Source
	case u.Command != nil:
		s.Path = u.Command.Install.Args[0]
	case u.given():
		s = u.list()[0].Source
	}
	place := cmp.Or(s.Path, s.URL, s.Chart, s.Dir)
	if isURL(place) {
		address, _, _ := strings.Cut(place, "?")
		place = path.Base(address[strings.LastIndex(address, "@")+1:])
	}
	return cmp.Or(u.Version, s.Version, s.Ref, place, "same")
}

// A start is an entry of upgradeFrom, with the name that tells its cells from those of the other entries.
type start struct {
	*upgradeFrom
	// name is empty where there is only one entry.
	name string
}

// startsOf names the entries of upgradeFrom. The flag replaces them, or picks the one that it names.
func startsOf(entries []*upgradeFrom, flag *upgradeFrom) (starts []start) {
	seen := map[string]int{}
	for _, entry := range entries {
		if entry.cleared() {
			continue
		}
		label := entry.label()
		if seen[label]++; seen[label] > 1 {
			label = fmt.Sprintf("%s#%d", label, seen[label])
		}
		starts = append(starts, start{entry, label})
	}
	if len(starts) == 1 {
		starts[0].name = ""
	}
	if flag == nil {
		return starts
	}
	if i := slices.IndexFunc(starts, func(s start) bool { return s.name == flag.text }); i >= 0 {
		return starts[i : i+1]
	}
	return []start{{upgradeFrom: flag}}
}

// resolveOlder works out an upgradeFrom release, which takes the definition's overrides for its own version.
// It returns nil where "previous" finds that nothing has been released yet.
func (l *library) resolveOlder(u *upgradeFrom, current resolved, ls layers, kubernetes versions.Kubernetes) (*resolved, Previous, error) {
	var last Previous
	own, err := u.longForm(current.sources)
	if err != nil {
		return nil, last, err
	}
	if own.asksForPrevious() {
		if own, last, err = l.findPrevious(u.position, own, current); err != nil || last.None != "" {
			return nil, last, err
		}
	}
	version := ls.version(kubernetes, own.stated())
	active := ls.at(kubernetes, version)
	if own.Version != "" && !own.given() {
		if own.sources = active.versioned(); !own.given() {
			return nil, last, u.errorf("%q is no file or folder, and cannot be a version, since the add-on's source has no {version}: "+
				"give the old release's source", own.Version)
		}
	}
	if own.Values != nil || own.ValuesFiles != nil {
		active.dropMatrixValues()
	}
	top := settings{position: u.position, content: own}
	r, err := l.build(current.release.Name, append(active, layer{variant: &variant{settings: top}}), version)
	r.release.ReleaseName = current.release.ReleaseName
	r.release.Namespace = current.release.Namespace
	return &r, last, err
}

// dropMatrixValues leaves only the values that definitions give.
func (ls layers) dropMatrixValues() {
	for i, l := range ls {
		if l.inMatrix {
			bare := l.settings
			bare.Values = nil
			bare.ValuesFiles = nil
			ls[i].variant = &variant{settings: bare}
		}
	}
}

// versioned returns the uppermost source that can give another version, so that a local
// chart can be upgraded to from the definition's published one.
func (ls layers) versioned() sources {
	for _, l := range slices.Backward(ls) {
		if slices.ContainsFunc(l.list(), source.hasPlaceholder) || l.Command.takesVersion() {
			return l.sources
		}
		if slices.ContainsFunc(l.list(), source.takesVersion) {
			return l.each(source.unpinned)
		}
	}
	return sources{}
}

// unpinned drops the source's own version, so that it takes the add-on's.
func (s source) unpinned() source {
	if !s.hasPlaceholder() {
		s.Version = ""
		s.Ref = ""
	}
	if s.BuiltFrom != nil {
		s.BuiltFrom = new(source{Source: *s.BuiltFrom}.unpinned().Source)
	}
	return s
}
