package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

var (
	// ErrUnsupported marks a cluster that this host cannot run.
	ErrUnsupported = errors.New("cannot run on this host")
	// ErrContext marks a context that the kubeconfig does not have.
	ErrContext = errors.New("is not in the kubeconfig")
)

// Options say how a provider makes clusters.
type Options struct {
	// NodeImage replaces the official image, and APIBinaries names a folder with kube-apiserver and etcd. See Expand.
	NodeImage, APIBinaries string
	// Context is the kubeconfig's name for an existing cluster.
	Context string
	Offline bool
	// NewerKubelet gives the releases that need cgroup v1 a kubelet that does not.
	NewerKubelet bool
	// Fresh gives each cell a new cluster.
	Fresh bool
	// Reuse is how long a cluster waits for a later run. With 0, none is parked and none is adopted.
	Reuse time.Duration
	// Seatrial is the program's version. A cluster that another version has parked is not adopted.
	Seatrial string
	Images   *images.Store
	// Out is the run's folder, which gets the log of a node that does not boot.
	Out string
}

// Image names the node image of a release.
func (o Options) Image(release versions.Kubernetes) string {
	if o.NodeImage == "" {
		return release.Image
	}
	return Expand(o.NodeImage, release)
}

// Expand replaces "{minor}" with the likes of "1.34", and "{version}" with "v1.34.11".
func Expand(template string, release versions.Kubernetes) string {
	return strings.NewReplacer("{minor}", release.String(), "{version}", release.Version).Replace(template)
}

// A Provider is a row of the table in package providers. It says what is known of its clusters before one boots.
type Provider struct {
	// Name is the value of --provider, and Summary its line in the help.
	Name, Summary string
	spec.Capabilities
	// Flags names those that it honours, of the flags that not every provider does.
	Flags []string
	// UsesEngine reports whether images may have to come from the local container engine.
	UsesEngine func(Options) bool
	// Open prepares the provider for one run.
	Open func(context.Context, Options) (Driver, error)

	// Minor asks for the one version that the provider has. It is nil where clusters are made to order.
	Minor func(Options) (int, error)
	// Clean deletes the clusters of runs that have ended, and returns their names. It is nil where they leave only files.
	Clean func(context.Context) ([]string, error)
}

// Takes reports whether a flag, named without its dashes, is among the provider's own.
func (p Provider) Takes(flag string) bool { return slices.Contains(p.Flags, flag) }

// A Driver makes one provider's clusters for a pool.
type Driver interface {
	// Capacity is the most cells, and the most boots, that the host could take at once.
	Capacity(context.Context, versions.Kubernetes) (cells, boots int)
	// Supports returns ErrUnsupported, with the reason, for a release that cannot run. It starts nothing.
	Supports(versions.Kubernetes) error
	// Pull fetches what the clusters of a release are made of.
	Pull(context.Context, versions.Kubernetes) error
	// Boot connects c to a healthy cluster. It sets c.Lifecycle as soon as there is something to delete.
	Boot(ctx context.Context, c *Cluster, request Request) error
}

// A Request describes the cluster that a cell needs.
type Request struct {
	Release versions.Kubernetes
	Shape   spec.Shape
	// Started tells the pool that the costly part of the boot is over, and the proof of health begins.
	Started func()
}

// Stages are the named parts of a boot, in order.
type Stages []stage

type stage struct {
	name string
	run  func(context.Context) error
}

// Add appends a stage.
func (s *Stages) Add(name string, run func(context.Context) error) {
	*s = append(*s, stage{name, run})
}

// RunTogether is Run for stages that do not depend on each other. The first that fails cancels the rest.
func (s *Stages) RunTogether(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, each := range *s {
		group.Go(func() error { return rescue.Do(func() error { return (&Stages{each}).Run(ctx) }) })
	}
	return group.Wait()
}

// Run stops at the first stage that fails, and names it in the error.
func (s *Stages) Run(ctx context.Context) error {
	for _, stage := range *s {
		debuglog.From(ctx).Debug("a stage of the boot begins", "stage", stage.name)
		if err := stage.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", stage.name, err)
		}
	}
	return nil
}
