// Package existing is the provider that lends a user's cluster to one cell at a time, and changes only what is that cell's own.
package existing

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// Provider is this package's row.
var Provider = cluster.Provider{
	Name: "existing", Summary: "the cluster of --context",
	Capabilities: spec.Capabilities{spec.RunsPods},
	Flags:        []string{"context"},
	UsesEngine:   func(cluster.Options) bool { return false },
	Open:         func(_ context.Context, o cluster.Options) (cluster.Driver, error) { return open(o.Context) },
	Minor:        minor,
}

type driver struct {
	// kubeconfig holds only the named context.
	kubeconfig *api.Config
	config     *rest.Config
}

func open(name string) (d driver, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.MigrationRules = nil // they would write to ~/.kube
	if d.kubeconfig, err = rules.Load(); err != nil {
		return d, err
	}
	if name == "" || d.kubeconfig.Contexts[name] == nil {
		known := slices.Sorted(maps.Keys(d.kubeconfig.Contexts))
		return d, fmt.Errorf("--context %q %w, which has [%s]", name, cluster.ErrContext, strings.Join(known, ", "))
	}
	d.kubeconfig.CurrentContext = name
	if err := api.MinifyConfig(d.kubeconfig); err != nil {
		return d, err
	}
	d.config, err = clientcmd.NewDefaultClientConfig(*d.kubeconfig, &clientcmd.ConfigOverrides{}).ClientConfig()
	return d, err
}

func minor(o cluster.Options) (int, error) {
	d, err := open(o.Context)
	if err != nil {
		return 0, err
	}
	var c cluster.Cluster
	d.config.Timeout = 30 * time.Second
	if err = c.Connect(d.config); err == nil {
		err = c.ReadVersion()
	}
	return c.Minor, err
}

func (driver) Capacity(context.Context, versions.Kubernetes) (cells, boots int) { return 1, 1 }
func (driver) Supports(versions.Kubernetes) error                               { return nil }
func (driver) Pull(context.Context, versions.Kubernetes) error                  { return nil }

func (d driver) Boot(ctx context.Context, c *cluster.Cluster, request cluster.Request) error {
	f, err := folder.New(ctx)
	if err != nil {
		return err
	}
	i := newInstance(c, f)
	c.Kubeconfig = f.File("kubeconfig")
	request.Started()

	var stages cluster.Stages
	stages.Add("connect", func(context.Context) error {
		return errors.Join(clientcmd.WriteToFile(*d.kubeconfig, c.Kubeconfig), i.connect(d.config))
	})
	stages.Add("reach the cluster", func(ctx context.Context) error { return c.Ping(ctx) })
	stages.Add("read the cluster's version", func(ctx context.Context) error { return c.Discover(ctx, request.Release) })
	stages.Add("see what is there", i.survey)
	stages.Add("create the namespaces for the checks", c.CreateNamespaces)
	stages.Add("find an image that only sleeps", i.findPauseImage)
	stages.Add("run a pod", func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, retry.HealthTimeout)
		defer cancel()
		return c.ProvePod(ctx, c.ProbePod(), nil)
	})
	return stages.Run(ctx)
}

// An instance is one cell's use of the cluster.
type instance struct {
	*ownership
	folder folder.Folder
	// registered is what the cluster had before the cell.
	registered []registration
}

func newInstance(c *cluster.Cluster, f folder.Folder) *instance {
	i := &instance{ownership: &ownership{ledger: newLedger(), cluster: c}, folder: f}
	c.Lifecycle = i
	c.Ownership = i
	return i
}

// connect makes the cluster's clients, all of which go through the guard.
func (i *instance) connect(users *rest.Config) error {
	server, _, err := rest.DefaultServerUrlFor(users)
	if err != nil {
		return err
	}
	config := rest.CopyConfig(users)
	config.ContentType = runtime.ContentTypeJSON // which the guard can read
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return guard{ownership: i.ownership, prefix: strings.TrimSuffix(server.Path, "/"), next: next}
	})
	return i.cluster.Connect(config)
}

// survey notes what could later be mistaken for the work of the add-on's programs.
func (i *instance) survey(ctx context.Context) error {
	pods, err := i.cluster.Client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		i.strangers.Insert(programsOf(pod.Spec)...)
	}
	before, err := i.cluster.Inventory(ctx)
	if err != nil {
		return err
	}
	for _, item := range before {
		i.addManagers(i.known, item)
	}
	i.registered, err = i.listRegistrations(ctx)
	return err
}

var pauseImage = regexp.MustCompile(`[/-]pause:[^@]+$`)

// findPauseImage picks the one that the nodes have, so that a cluster with no way out can run it too.
func (i *instance) findPauseImage(ctx context.Context) error {
	i.cluster.PauseImage = "registry.k8s.io/pause:3.10"
	nodes, err := i.cluster.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{Limit: 10})
	if err != nil {
		return err
	}
	for _, node := range nodes.Items {
		for _, image := range node.Status.Images {
			if at := slices.IndexFunc(image.Names, pauseImage.MatchString); at >= 0 && node.Status.NodeInfo.OperatingSystem == "linux" {
				i.cluster.PauseImage = image.Names[at]
			}
		}
	}
	return nil
}

// Reset is never called, since the pool reuses only disposable clusters.
func (*instance) Reset(context.Context) error { return errors.ErrUnsupported }
