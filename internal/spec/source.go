package spec

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Source says where a chart, a manifest or a kustomization is. In a file it is a string
// (a path, a URL or an oci:// reference) or a mapping.
type Source struct {
	// Path is a local file or folder.
	Path string `yaml:"path,omitempty"`
	// URL is an http(s) address of a manifest or chart archive, or an oci:// chart, which may have a Version.
	URL string `yaml:"url,omitempty"`

	// Repo is the address of a Helm repository that holds Chart.
	Repo string `yaml:"repo,omitempty"`
	// Chart is the chart's name in Repo.
	Chart string `yaml:"chart,omitempty"`
	// Version is the chart's version or a constraint. The default is the add-on's version, or else the newest.
	Version string `yaml:"version,omitempty"`

	// Git is the address of a git repository.
	Git string `yaml:"git,omitempty"`
	// Ref is a tag, branch or commit of Git. The default is the add-on's version.
	Ref string `yaml:"ref,omitempty"`
	// Dir is a folder or file in Git.
	Dir string `yaml:"dir,omitempty"`

	// BuiltFrom is the git folder that a published chart is made from. It stands in when the version
	// is a commit or a branch, and when --mirror holds it but not the published chart.
	BuiltFrom *Source `yaml:"builtFrom,omitempty"`
}

// String names the source as a user would recognise it.
func (s Source) String() string {
	switch {
	case s.Git != "":
		return s.Git + "//" + s.Dir + "?ref=" + s.Ref
	case s.Repo != "":
		return strings.TrimSpace(s.Repo + " " + s.Chart + " " + s.Version)
	case s.URL != "":
		return strings.TrimSpace(s.URL + " " + s.Version)
	}
	return s.Path
}

// sources holds the ways to say what to install. One at most is set.
type sources struct {
	// Chart is a Helm chart: a folder, an archive, a URL, an oci:// reference, or in a repository or git.
	Chart *source `yaml:"chart"`
	// Manifests are files, folders or URLs, applied in order.
	Manifests []source `yaml:"manifests"`
	// Kustomize is a folder with a kustomization.
	Kustomize *source `yaml:"kustomize"`
	// Command is the program that installs the add-on, or a mapping of install, upgrade and uninstall.
	Command *Commands `yaml:"command"`
}

// A source is a Source as it was written.
type source struct {
	position `yaml:"-"`
	Source   `yaml:",inline"`
}

func (s sources) given() bool { return len(s.list()) > 0 || s.Command != nil }

func (s sources) list() []source {
	list := slices.Clone(s.Manifests)
	for _, one := range []*source{s.Chart, s.Kustomize} {
		if one != nil {
			list = append(list, *one)
		}
	}
	return list
}

// each returns a copy in which every source has gone through edit.
func (s sources) each(edit func(source) source) (edited sources) {
	edited.Command = s.Command
	for _, manifest := range s.Manifests {
		edited.Manifests = append(edited.Manifests, edit(manifest))
	}
	if s.Chart != nil {
		edited.Chart = new(edit(*s.Chart))
	}
	if s.Kustomize != nil {
		edited.Kustomize = new(edit(*s.Kustomize))
	}
	return edited
}

func (s sources) check(at position) error {
	if all := len(s.list()); all > 1 && all > len(s.Manifests) || all > 0 && s.Command != nil {
		return at.errorf("give only one of chart, manifests, kustomize and command; a variant can hold another")
	}
	if s.Manifests != nil && len(s.Manifests) == 0 {
		return at.key("manifests").errorf("the list of manifests is empty")
	}
	for _, one := range s.list() {
		if s.Chart == nil && (one.Repo != "" || strings.HasPrefix(one.URL, "oci://")) {
			return one.errorf("%s is a chart: put it under chart", one.Source)
		}
	}
	return nil
}

func (s *Source) shortForm(node *yaml.Node) any {
	switch {
	case node.Kind != yaml.ScalarNode:
		return nil
	case isURL(node.Value):
		return &s.URL
	}
	return &s.Path
}

func (s *Source) check(at position) error {
	places := slices.DeleteFunc([]string{s.Path, s.URL, s.Repo, s.Git}, func(place string) bool { return place == "" })
	switch {
	case len(places) != 1:
		return at.errorf("a source has exactly one of path, url, repo and git")
	case (s.Repo == "") != (s.Chart == ""):
		return at.errorf("repo and chart go together")
	case s.Git == "" && s.Ref+s.Dir != "":
		return at.errorf("ref and dir go with git")
	case s.Version != "" && s.Repo == "" && !strings.HasPrefix(s.URL, "oci://"):
		return at.key("version").errorf("version goes with repo or an oci:// url; git takes ref")
	case s.BuiltFrom != nil && s.BuiltFrom.Git == "":
		return at.key("builtFrom").errorf("builtFrom takes git, ref and dir")
	case s.URL+s.Repo == "":
		return nil
	}
	return checkAddress(at, s.URL+s.Repo)
}

func checkAddress(at position, text string) error {
	address, err := url.Parse(fill("1")(text))
	switch {
	case err == nil && address.Host != "":
		return oneOf(at, "scheme", address.Scheme, []string{"https", "http", "oci"})
	case strings.ContainsAny(text, "@?"): // It may hold credentials, so it is not quoted.
		return at.errorf("the address is not valid: it must start with https://, http:// or oci://, and a password in it must be percent-encoded")
	}
	return at.errorf("%q is not an address that starts with https://, http:// or oci://", text)
}

func (s Source) hasPlaceholder() bool {
	text := s.String()
	return strings.Contains(text, "{version}") || strings.Contains(text, "{semver}")
}

// takesVersion reports whether the source has a field for its version.
func (s Source) takesVersion() bool {
	return s.Repo != "" || s.Git != "" || strings.HasPrefix(s.URL, "oci://") && tagPattern.FindString(s.URL) == ""
}

// at returns the source of one version of the add-on.
func (s Source) at(version string) Source {
	switch {
	case version == "":
		return s
	case s.BuiltFrom != nil && !releasePattern.MatchString(version):
		return s.BuiltFrom.at(version)
	case s.BuiltFrom != nil:
		s.BuiltFrom = new(s.BuiltFrom.at(version))
	}
	if s.Git != "" {
		s.Ref = cmp.Or(s.Ref, version)
	} else if s.takesVersion() {
		s.Version = cmp.Or(s.Version, version)
	}
	for _, field := range []*string{&s.Path, &s.URL, &s.Repo, &s.Chart, &s.Version, &s.Git, &s.Ref, &s.Dir} {
		*field = fill(version)(*field)
	}
	return s
}
