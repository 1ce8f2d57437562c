package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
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
	c.Config = config
	c.APIServer = apiServer{c}
	c.Config.QPS = -1
	c.Config.WarningHandler = rest.NoWarnings{}
	c.Config.Wrap(func(next http.RoundTripper) http.RoundTripper { return withoutWatchList{next} })
	c.Config.Wrap(boundWrites())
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
	c.Version = info.GitVersion
	c.Minor = int(parsed.Minor())
	return nil
}

// Discover waits for the API server, checks that it runs the release, and sets Served.
func (c *Cluster) Discover(ctx context.Context, release versions.Kubernetes) error {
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
		if (!c.Can(spec.Disposable) || c.baseline.objects != nil) && discovery.IsGroupDiscoveryFailedError(err) {
			return nil
		}
		return err
	})
}

// withoutWatchList fails each streaming list, which makes client-go's informers fall back to an ordinary one.
// A server before 1.19 takes such a request for a plain watch, and an informer or Helm's hook wait then hangs:
// https://github.com/derailed/k9s/issues/4044. The feature gate would do too, but it holds for the whole process.
type withoutWatchList struct{ next http.RoundTripper }

func (t withoutWatchList) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Query().Get("sendInitialEvents") == "true" {
		return nil, errors.New("streaming lists are turned off on this connection")
	}
	return t.next.RoundTrip(r)
}

// WrappedRoundTripper lets client-go reach the transport, to cancel a request or to close idle connections.
func (t withoutWatchList) WrappedRoundTripper() http.RoundTripper { return t.next }
