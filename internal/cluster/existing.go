package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// The existingProvider lends the user's cluster to one cell at a time, and then removes what that cell created.
type existingProvider struct {
	Options
	// kubeconfig holds only the named context.
	kubeconfig *api.Config
	config     *rest.Config
}

func openExisting(o Options) (existingProvider, error) {
	p := existingProvider{Options: o}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.MigrationRules = nil // they would write to ~/.kube
	var err error
	if p.kubeconfig, err = rules.Load(); err != nil {
		return p, err
	}
	if o.Context == "" || p.kubeconfig.Contexts[o.Context] == nil {
		return p, fmt.Errorf("--context %q %w, which has [%s]", o.Context, ErrContext, strings.Join(slices.Sorted(maps.Keys(p.kubeconfig.Contexts)), ", "))
	}
	p.kubeconfig.CurrentContext = o.Context
	if err := api.MinifyConfig(p.kubeconfig); err != nil {
		return p, err
	}
	p.config, err = clientcmd.NewDefaultClientConfig(*p.kubeconfig, &clientcmd.ConfigOverrides{}).ClientConfig()
	return p, err
}

// ErrContext marks a context that the kubeconfig does not have.
var ErrContext = errors.New("is not in the kubeconfig")

// MinorOf asks the cluster of a kubeconfig's context for its version.
func MinorOf(name string) (int, error) {
	p, err := openExisting(Options{Context: name})
	if err != nil {
		return 0, err
	}
	var c Cluster
	p.config.Timeout = 30 * time.Second
	if err = c.connect(p.config); err == nil {
		err = c.readVersion()
	}
	return c.Minor, err
}

func (existingProvider) room(context.Context, versions.Release) (cells, boots int) { return 1, 1 }
func (existingProvider) supports(versions.Release) error                           { return nil }
func (existingProvider) pull(context.Context, versions.Release) error              { return nil }

func (p existingProvider) boot(ctx context.Context, c *Cluster, release versions.Release, _ spec.Shape, progress func(string)) (err error) {
	c.Capabilities = evidence.Capabilities{evidence.RunsPods}
	c.Borrowed, c.Mirror, c.ledger = true, p.Images.Mirror(), new(ledger)
	if c.folder, err = newFolder(); err != nil {
		return err
	}
	c.Kubeconfig = c.folder.file("kubeconfig")
	c.remove = func() error { return errors.Join(c.removeOwn(), c.folder.remove()) }
	config := rest.CopyConfig(p.config)
	config.ContentType = runtime.ContentTypeJSON // which the ledger can read
	config.Wrap(c.ledger.wrap)
	progress("prove the cluster healthy")
	return runStages(ctx,
		stage{"connect", func(context.Context) error {
			return errors.Join(clientcmd.WriteToFile(*p.kubeconfig, c.Kubeconfig), c.connect(config))
		}},
		stage{"reach the cluster", c.Ping},
		stage{"read the cluster's version", func(ctx context.Context) error { return c.discover(ctx, release) }},
		stage{"create the namespaces for the checks", c.createNamespaces},
		stage{"find an image that only sleeps", c.findSleeper},
		stage{"run a pod", func(ctx context.Context) error {
			return within(ctx, proofTimeout, func(ctx context.Context) error { return c.provePod(ctx, "") })
		}},
	)
}

var pauseImage = regexp.MustCompile(`[/-]pause:[^@]+$`)

// findSleeper picks the pause image that the nodes have, so that a cluster with no way out can run it too.
func (c *Cluster) findSleeper(ctx context.Context) error {
	c.sleeper = "registry.k8s.io/pause:3.10"
	nodes, err := c.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{Limit: 10})
	if err != nil {
		return err
	}
	for _, node := range nodes.Items {
		for _, image := range node.Status.Images {
			if i := slices.IndexFunc(image.Names, pauseImage.MatchString); i >= 0 && node.Status.NodeInfo.OperatingSystem == "linux" {
				c.sleeper = image.Names[i]
			}
		}
	}
	return nil
}

// ProbeImage is the image of a pod that only sleeps.
func (c *Cluster) ProbeImage() string {
	if c.sleeper != "" {
		return c.sleeper
	}
	return images.Probe
}
