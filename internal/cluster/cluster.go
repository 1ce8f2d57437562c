// Package cluster creates clusters, proves them healthy, and lends them to cells.
// It reaches nodes only through kind's node API, with tools that the official node image has.
package cluster

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/kind/pkg/cluster/nodes"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
)

// The namespaces that each cluster has for the checks.
const (
	SmokeNamespace     = "seatrial-smoke"
	UnrelatedNamespace = "seatrial-unrelated"
)

// StorageNamespace is where the official node image's provisioner runs a pod for each volume.
const StorageNamespace = "local-path-storage"

// A Cluster is a running cluster of any provider. Only kind's have nodes to reach into and an audit log.
type Cluster struct {
	evidence.Capabilities
	// Podless is set where there is only an API server, and Borrowed where the cluster is the user's.
	Podless, Borrowed bool
	Kubeconfig        string
	// Image is the node image, and ImageID its digest.
	Image, ImageID string
	// Version is what the API server reports, and Minor the minor in it.
	Version string
	Minor   int
	// Kubelet is the kubelet's version, where that is another release's.
	Kubelet string
	// Served is what the cluster serves with nothing installed.
	Served evidence.Served

	Config  *rest.Config
	Client  kubernetes.Interface
	Dynamic dynamic.Interface
	Mirror  *images.Mirror

	// reset makes the cluster fit for another cell, and is nil where nothing can. remove undoes the boot.
	reset  func(context.Context) error
	remove func() error

	key      string
	folder   folder
	domain   string
	metadata metadata.Interface
	baseline baseline
	spoiled  atomic.Bool

	engine *engine
	// donorID is the image that gives the nodes their kubelet, if that is not their own.
	donorID string
	// nodes has the control plane first.
	nodes    []nodes.Node
	registry *http.Server
	audit    auditLog
	// forgotten has the names that ForgetImage took from the baseline.
	forgotten sync.Map

	plane *plane

	ledger *ledger
	// sleeper stands in for the probe image where nodes cannot pull from the mirror.
	sleeper string
}

// Whole reports whether Seatrial can reach into the nodes, serves them their images and reads the audit log.
func (c *Cluster) Whole() bool { return !c.Podless && !c.Borrowed }

// Spoil keeps the cluster from being used for another cell.
func (c *Cluster) Spoil() { c.spoiled.Store(true) }

// Keep leaves a cluster as it is for the user, who must not release it. It can pull no more images from the mirror.
func (c *Cluster) Keep() error {
	c.disconnect()
	return c.folder.mark(keptMark)
}

func (c *Cluster) delete() error {
	c.disconnect()
	return c.remove()
}

func (c *Cluster) disconnect() {
	c.audit.close()
	if c.registry != nil {
		_ = c.registry.Close() // the listener is all that there is to release
	}
}
