// Package providers is the table of the places that clusters come from.
package providers

import (
	"context"
	"slices"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
)

// All lists the providers. The first is the default.
var All = []cluster.Provider{
	{
		Name: "kind", Summary: "whole clusters in containers",
		Capabilities: evidence.Capabilities{evidence.RunsPods, evidence.NodeAccess, evidence.AuditLog, evidence.PullsFromMirror, evidence.Disposable},
		Flags:        []string{"node-image", "newer-kubelet", "fresh", "parallel", "keep-failed"},
		UsesEngine:   func(cluster.Options) bool { return true },
	},
	{
		Name: "api", Summary: "an API server without nodes",
		Capabilities: evidence.Capabilities{evidence.Disposable},
		Flags:        []string{"node-image", "api-binaries", "fresh", "parallel"},
		UsesEngine:   func(o cluster.Options) bool { return o.APIBinaries == "" },
	},
	{
		Name: "existing", Summary: "the cluster of --context",
		Capabilities: evidence.Capabilities{evidence.RunsPods},
		Flags:        []string{"context"},
		UsesEngine:   func(cluster.Options) bool { return false },
		Minor:        func(o cluster.Options) (int, error) { return cluster.MinorOf(o.Context) },
	},
}

// Lookup finds a provider by its name. The empty name is the default's.
func Lookup(name string) (p cluster.Provider, found bool) {
	i := slices.IndexFunc(All, func(p cluster.Provider) bool { return name == "" || p.Name == name })
	if i < 0 {
		return p, false
	}
	return All[i], true
}

// Names lists the values of --provider.
func Names() (names []string) {
	for _, p := range All {
		names = append(names, p.Name)
	}
	return names
}

// Clean deletes the clusters that Seatrial made and that no running Seatrial owns, kept ones too, and returns their names.
func Clean(ctx context.Context) ([]string, error) { return cluster.Clean(ctx) }
