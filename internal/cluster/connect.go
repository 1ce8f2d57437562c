package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	clientfeatures "k8s.io/client-go/features"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/versions"
)

// ConnectByKubeconfig is Connect to the server that c.Kubeconfig names.
func (c *Cluster) ConnectByKubeconfig() error {
	kubeconfig, err := os.ReadFile(c.Kubeconfig)
	if err != nil {
		return err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return err
	}
	config.DisableCompression = true
	return c.Connect(config)
}

// Connect makes the cluster's clients. It sends no request.
func (c *Cluster) Connect(config *rest.Config) error {
	c.Config, c.APIServer = config, apiServer{c}
	c.Config.QPS, c.Config.WarningHandler = -1, rest.NoWarnings{}
	var errs [3]error
	c.Client, errs[0] = kubernetes.NewForConfig(c.Config)
	c.Dynamic, errs[1] = dynamic.NewForConfig(c.Config)
	c.Metadata, errs[2] = metadata.NewForConfig(c.Config)
	return errors.Join(errs[:]...)
}

// ReadVersion sets Version and Minor.
func (c *Cluster) ReadVersion() error {
	info, err := c.Client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	parsed, err := utilversion.ParseGeneric(info.GitVersion)
	if err != nil {
		return retry.Permanent(err)
	}
	c.Version, c.Minor = info.GitVersion, int(parsed.Minor())
	return nil
}

// Discover waits for the API server, checks that it runs the release, and sets Served.
func (c *Cluster) Discover(ctx context.Context, release versions.Release) error {
	return retry.Until(ctx, func(context.Context) error {
		if err := c.ReadVersion(); err != nil {
			return err
		}
		if c.Minor != release.Minor {
			return retry.Permanent(fmt.Errorf("it is Kubernetes %s, not %s", c.Version, release))
		}
		_, lists, err := c.Client.Discovery().ServerGroupsAndResources()
		c.Served = nil
		for _, list := range lists {
			for _, r := range list.APIResources {
				if !strings.Contains(r.Name, "/") {
					c.Served = append(c.Served, evidence.Resource{
						APIVersion: list.GroupVersion, Kind: r.Kind, Name: r.Name, Namespaced: r.Namespaced,
					})
				}
			}
		}
		// A user's cluster may have a dead aggregated API, for good. So may one that has been lent, by the add-on's fault.
		if (!c.Can(evidence.Disposable) || c.baseline.objects != nil) && discovery.IsGroupDiscoveryFailedError(err) {
			return nil
		}
		return err
	})
}

// withoutWatchList turns off streaming lists, which hang informers and Helm's hook wait on servers before 1.19.
type withoutWatchList struct{ clientfeatures.Gates }

func (g withoutWatchList) Enabled(feature clientfeatures.Feature) bool {
	return feature != clientfeatures.WatchListClient && g.Gates.Enabled(feature)
}

func init() {
	clientfeatures.ReplaceFeatureGates(withoutWatchList{clientfeatures.FeatureGates()})
}
