package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// The providers.
const (
	// Kind makes whole clusters in containers.
	Kind = "kind"
	// API starts an API server and etcd, and nothing that runs a pod.
	API = "api"
	// Existing borrows a cluster of the user's.
	Existing = "existing"
)

// Options say how a pool makes clusters.
type Options struct {
	Provider string
	// NodeImage replaces the official image, and APIBinaries names a folder with the programs of the api provider.
	// In both, "{minor}" stands for "1.34" and "{version}" for "v1.34.11".
	NodeImage, APIBinaries string
	// Context is the kubeconfig's name for the existing cluster.
	Context string
	Offline bool
	// NewerKubelet gives the releases that need cgroup v1 a kubelet that does not.
	NewerKubelet bool
	// Fresh gives each cell a new cluster.
	Fresh  bool
	Images *images.Store
	// Out is the run's folder, which gets the log of a node that does not boot.
	Out string
}

// A Provider is a row of the table in package providers. It says what is known of its clusters before one boots.
type Provider struct {
	// Name is the value of --provider, and Summary its line in the help.
	Name, Summary string
	evidence.Capabilities
	// Flags names those that it honours, of the flags that not every provider does.
	Flags []string
	// UsesEngine reports whether images may have to come from the local container engine.
	UsesEngine func(Options) bool
	// Minor asks for the one version that the provider has. It is nil where clusters are made to order.
	Minor func(Options) (int, error)
}

// Takes reports whether a flag, named without its dashes, is among the provider's own.
func (p Provider) Takes(flag string) bool { return slices.Contains(p.Flags, flag) }

// NewPool makes a pool of the provider's clusters.
func (p Provider) NewPool(ctx context.Context, o Options) (*Pool, error) {
	o.Provider = p.Name
	return NewPool(ctx, o)
}

// A provider is where a pool gets its clusters.
type provider interface {
	// room is how many cells, and how many boots, the host can take at once.
	room(context.Context, versions.Release) (cells, boots int)
	supports(versions.Release) error
	pull(context.Context, versions.Release) error
	// boot fills in c. It sets c.remove as soon as there is something to remove, and calls progress once the heavy part is over.
	boot(ctx context.Context, c *Cluster, release versions.Release, shape spec.Shape, progress func(string)) error
}

func (o Options) open(ctx context.Context) (provider, error) {
	switch o.Provider {
	case API:
		return apiProvider{o}, nil
	case Existing:
		return openExisting(o)
	}
	return openKind(ctx, o)
}

func (o Options) image(release versions.Release) string {
	if o.NodeImage == "" {
		return release.Image
	}
	return expand(o.NodeImage, release)
}

func expand(template string, release versions.Release) string {
	return strings.NewReplacer("{minor}", release.String(), "{version}", release.Version).Replace(template)
}

// A stage is one named part of a boot.
type stage struct {
	name string
	run  func(context.Context) error
}

func runStages(ctx context.Context, stages ...stage) error {
	for _, s := range stages {
		if err := s.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}
