package gitops

import (
	"slices"

	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"

	"github.com/seatrial/seatrial/internal/install"
)

// capabilities returns what Argo CD tells `helm template` about a cluster:
// its version without a vendor's suffix, and the kinds that can be watched.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/controller/state.go
func capabilities(s *install.Session) (kubernetes *version.Info, apis []string, err error) {
	server, err := s.ServerVersion()
	if err != nil {
		return nil, nil, err
	}
	if kubernetes, err = install.PlainVersion(server.GitVersion); err != nil || s.APIs != nil {
		return kubernetes, s.APIs, err
	}
	_, lists, err := s.Discovery.ServerGroupsAndResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, nil, err
	}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch"}}, lists) {
		for _, resource := range list.APIResources {
			apis = append(apis, list.GroupVersion, list.GroupVersion+"/"+resource.Kind)
		}
	}
	slices.Sort(apis)
	return kubernetes, slices.Compact(apis), nil
}
