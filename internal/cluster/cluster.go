// Package cluster creates kind clusters, proves them healthy, and lends them to cells.
// It reaches nodes only through kind's node API, with tools that the official node image has.
package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"

	"k8s.io/client-go/dynamic"
	clientfeatures "k8s.io/client-go/features"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/kind/pkg/cluster/nodes"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
)

// The namespaces that each cluster has for the checks.
const (
	SmokeNamespace     = "seatrial-smoke"
	UnrelatedNamespace = "seatrial-unrelated"
)

// A Cluster is a running kind cluster.
type Cluster struct {
	Name       string
	Kubeconfig string
	Image      string
	// Version is what the API server reports, and Minor the minor in it.
	Version string
	Minor   int
	// Served is what the cluster serves with nothing installed.
	Served evidence.Served

	Config  *rest.Config
	Client  kubernetes.Interface
	Dynamic dynamic.Interface
	Mirror  *images.Mirror

	engine   *engine
	key      string
	dir      string
	domain   string
	metadata metadata.Interface
	// nodes has the control plane first.
	nodes    []nodes.Node
	registry *http.Server
	audit    auditLog
	baseline baseline
	spoiled  atomic.Bool
}

// Spoil keeps the cluster from being used for another cell.
func (c *Cluster) Spoil() { c.spoiled.Store(true) }

func (c *Cluster) connect() error {
	kubeconfig, err := os.ReadFile(c.Kubeconfig)
	if err != nil {
		return err
	}
	if c.Config, err = clientcmd.RESTConfigFromKubeConfig(kubeconfig); err != nil {
		return err
	}
	c.Config.QPS, c.Config.DisableCompression = -1, true
	c.Config.WarningHandler = rest.NoWarnings{}
	var errs [3]error
	c.Client, errs[0] = kubernetes.NewForConfig(c.Config)
	c.Dynamic, errs[1] = dynamic.NewForConfig(c.Config)
	c.metadata, errs[2] = metadata.NewForConfig(c.Config)
	return errors.Join(errs[:]...)
}

// delete removes the cluster's containers and files.
func (c *Cluster) delete() error {
	c.disconnect()
	if err := c.engine.kind.Delete(c.Name, c.Kubeconfig); err != nil {
		return fmt.Errorf("delete cluster %s: %w", c.Name, withOutput(err))
	}
	return os.RemoveAll(c.dir)
}

func (c *Cluster) disconnect() {
	c.audit.close()
	if c.registry != nil {
		_ = c.registry.Close() // the listener is all that there is to release
	}
}

// withoutWatchList turns off streaming lists, which hang informers and Helm's hook wait on servers before 1.19.
type withoutWatchList struct{ clientfeatures.Gates }

func (g withoutWatchList) Enabled(feature clientfeatures.Feature) bool {
	return feature != clientfeatures.WatchListClient && g.Gates.Enabled(feature)
}

func init() {
	clientfeatures.ReplaceFeatureGates(withoutWatchList{clientfeatures.FeatureGates()})
}
