package spec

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
		return withVersion(s.Repo+" "+s.Chart, s.Version)
	case s.URL != "":
		return withVersion(s.URL, s.Version)
	}
	return s.Path
}

func withVersion(name, version string) string {
	if version == "" {
		return name
	}
	return name + " " + version
}
