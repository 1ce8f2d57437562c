// Package cluster has what all clusters share, the interface of a provider, and the pool that lends clusters to cells.
// The providers are the packages below it.
package cluster

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// The namespaces that each cluster has for the checks.
const (
	SmokeNamespace     = "seatrial-smoke"
	UnrelatedNamespace = "seatrial-unrelated"
)

// StorageNamespace is where the official node image's provisioner runs a pod for each volume.
const StorageNamespace = "local-path-storage"

// A Cluster is a running cluster of any provider. Package clustertest builds one from fakes.
type Cluster struct {
	spec.Capabilities
	Kubeconfig string
	// Image is the node image, and ImageID its digest.
	Image, ImageID string
	// Version is what the API server reports, and Minor the minor in it.
	Version string
	Minor   int
	// Kubelet is the kubelet's version, where that is another release's.
	Kubelet string
	// Served is what the cluster serves with nothing installed.
	Served evidence.Served
	// PauseImage takes the place of the probe image where the nodes do not pull from the mirror.
	PauseImage string

	Config   *rest.Config
	Client   kubernetes.Interface
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	Mirror   *images.Mirror

	APIServer
	// AuditLog is silent without spec.AuditLog.
	AuditLog
	// Each of these is nil unless the cluster's capabilities are as its type says.
	Nodes
	WebhookSwitch
	Ownership

	// Lifecycle is for the pool.
	Lifecycle Lifecycle

	key       string
	baseline  baseline
	dirty     atomic.Bool
	deletions namespaceDeletions
	// stopLoadBalancers is nil where Seatrial gives out no addresses.
	stopLoadBalancers func()
	// endLoan gives up the room that the pool has admitted a cell to.
	endLoan func()
}

// APIServer is what an API server tells outside its resources. Every cluster has it.
type APIServer interface {
	// Ping returns an error unless the API server is healthy.
	Ping(context.Context) error
	// WebhookCalls says how often the API server has called each webhook. An accepted request alone does not show that it did.
	WebhookCalls(context.Context) (map[Webhook]float64, error)
}

// Nodes is the way into the nodes of a cluster with spec.NodeAccess. Images are named as a pod names them.
type Nodes interface {
	// Dial opens a TCP connection from the API server's node, by the path that the API server's own calls take.
	// It lasts until it is closed or ctx ends. If the peer is at fault, the error is a *ConnectError.
	Dial(ctx context.Context, ip string, port int32) (net.Conn, error)
	// Inspect looks at containers of one node, by their IDs. It leaves out those whose processes it cannot read.
	Inspect(ctx context.Context, node string, containers []string) (map[string]Processes, error)
	// Block drops what the API server's node sends to a Service's port, until unblock is called.
	Block(ctx context.Context, ip string, port int32) (unblock func(context.Context) error, err error)
	// RestartAPIServer kills the API server and waits until its successor is ready.
	RestartAPIServer(context.Context) error
	// Reboot stops all that runs on the nodes, clears what a reboot would, and waits until the cluster's own pods are back.
	// Where the API server is back and those are not, the error is ErrPodsDown.
	Reboot(context.Context) error
	// FailedOpen maps each webhook whose failure the API server has ignored since a time to that failure.
	FailedOpen(ctx context.Context, since time.Time) (map[string]string, error)
	// HasImage reports whether the nodes still have an image that they came with.
	HasImage(ref string) bool
	// ForgetImage takes an image's name off every node, so that the next container pulls it. Running ones keep their image.
	ForgetImage(ctx context.Context, ref string) error
}

// Processes are those of one container.
type Processes struct {
	// CPU is the time that they have computed for, and Sockets are the TCP addresses that they listen on.
	CPU     time.Duration
	Sockets []netip.AddrPort
}

// ErrPodsDown marks a cluster whose API server answers while its other pods do not run.
var ErrPodsDown = errors.New("the cluster's own pods are not back")

// A ConnectError says that the node works and its peer does not.
type ConnectError struct {
	Address, Reason string
	Hung            bool
}

func (e *ConnectError) Error() string { return "dial tcp " + e.Address + ": " + e.Reason }

// A WebhookSwitch turns admission webhooks on and off in a cluster without spec.RunsPods.
// They start off: no pod will ever answer, so they would refuse what a cluster with nodes accepts.
type WebhookSwitch interface {
	CallWebhooks(ctx context.Context, on bool) error
	CallsWebhooks() bool
}

// Ownership tells Seatrial's objects from the user's in a cluster without spec.Disposable.
type Ownership interface {
	// Made reports whether an object is known to be the run's own.
	Made(types.UID) bool
	// CheckOwn returns ErrForeign unless the run may change an object. The cluster's clients refuse such a write by themselves.
	CheckOwn(context.Context, Item) error
	// Refused returns why they refused the first write since the last call, or nil.
	Refused() error
}

// ErrForeign marks an object in a user's cluster that has to stay as it is.
var ErrForeign = errors.New("not known to be this run's own")

// A Lifecycle is what a provider does with a cluster between cells and after the last.
type Lifecycle interface {
	// Reset makes the cluster fit for another cell.
	Reset(context.Context) error
	// Delete undoes the boot, however far that got.
	Delete() error
}

// A Keeper is a Lifecycle whose cluster can outlive the run.
type Keeper interface{ Keep() error }

// An Upgrader is a Lifecycle that can move the control plane to the next minor. The nodes stay as they are.
// It returns once the new API server is ready. Discover then has to be called again.
type Upgrader interface {
	Upgrade(context.Context, versions.Kubernetes) error
}

// MarkDirty keeps the cluster from being used for another cell.
func (c *Cluster) MarkDirty() { c.dirty.Store(true) }

// Dirty reports whether MarkDirty was called.
func (c *Cluster) Dirty() bool { return c.dirty.Load() }

// Keep leaves the cluster as it is for the user, or returns errors.ErrUnsupported.
// A kept cluster must not be released, and can pull no more images from the mirror.
func (c *Cluster) Keep() error {
	keeper, can := c.Lifecycle.(Keeper)
	if !can {
		return errors.ErrUnsupported
	}
	c.stopControllers()
	c.endLoan()
	return keeper.Keep()
}

func (c *Cluster) delete() error {
	c.stopControllers()
	if c.Lifecycle == nil {
		return nil
	}
	return c.Lifecycle.Delete()
}

func (c *Cluster) stopControllers() {
	if c.stopLoadBalancers != nil {
		c.stopLoadBalancers()
	}
}
