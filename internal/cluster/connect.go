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
	writes := make(chan struct{}, writesAtOnce)
	c.Config.Wrap(func(next http.RoundTripper) http.RoundTripper { return transport{writes, next} })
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

// writesAtOnce fits into one HTTP/2 connection, and into what an API server works on at a time.
const writesAtOnce = 32

// A transport is under every client of a cluster. writes has an entry for each that is under way, by any of them.
type transport struct {
	writes chan struct{}
	next   http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	query := request.URL.Query()
	// Failing a streaming list makes client-go's informers fall back to an ordinary one.
	// A server before 1.19 takes such a request for a plain watch, and an informer or Helm's hook wait then hangs:
	// https://github.com/derailed/k9s/issues/4044. The feature gate would do too, but it holds for the whole process.
	if query.Get("sendInitialEvents") == "true" {
		return nil, errors.New("streaming lists are turned off on this connection")
	}
	// Helm sends all objects of one kind at once, and with thousands of them a busy API server drops connections,
	// which is no fault of the add-on's. A dry run may be meant to wait for a dead webhook, and is timed.
	if request.Method != http.MethodGet && !query.Has("dryRun") {
		select {
		case t.writes <- struct{}{}:
			defer func() { <-t.writes }()
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
	return t.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the transport, to cancel a request or to close idle connections.
func (t transport) WrappedRoundTripper() http.RoundTripper { return t.next }
