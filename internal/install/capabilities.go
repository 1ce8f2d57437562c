package install

import (
	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chartutil"
)

// capabilities returns what a template learns about the cluster.
func (s *session) capabilities() (_ *chartutil.Capabilities, err error) {
	defer rescue(&err)
	info, err := s.discovery.ServerVersion()
	if err != nil {
		return nil, err
	}
	served, err := action.GetVersionSet(s.discovery)
	return &chartutil.Capabilities{
		APIVersions: served,
		KubeVersion: chartutil.KubeVersion{Version: info.GitVersion, Major: info.Major, Minor: info.Minor},
		HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}, err
}

// revisionToUpgrade returns the revision that Helm will upgrade from, or 0 where it will install.
// If the release's history cannot be read, Helm will fail too, and what the caller expects will do.
func (s *session) revisionToUpgrade(name string, expected bool) int {
	next, upgrades := 2, expected
	if config, err := s.helm(); err == nil {
		if revision, found, err := nextRevision(config, name); err == nil {
			next, upgrades = revision, found
		}
	}
	if !upgrades {
		return 0
	}
	return next - 1
}

// definedBy lists the kinds of the CRDs among the documents, as Capabilities.APIVersions has them.
func definedBy(documents []Document) (versions chartutil.VersionSet) {
	for _, d := range documents {
		for _, resource := range d.Defines {
			versions = append(versions, resource.APIVersion, resource.APIVersion+"/"+resource.Kind)
		}
	}
	return versions
}
