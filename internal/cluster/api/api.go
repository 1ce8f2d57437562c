// Package api is the provider that starts a real API server and etcd as processes, and nothing that runs a pod.
package api

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/cluster/internal/nodeimage"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// Provider is this package's row.
var Provider = cluster.Provider{
	Name: "api", Summary: "an API server without nodes",
	Capabilities: spec.Capabilities{spec.Disposable},
	Flags:        []string{"node-image", "api-binaries", "fresh", "parallel"},
	UsesEngine:   func(o cluster.Options) bool { return o.APIBinaries == "" },
	Open: func(_ context.Context, o cluster.Options) (cluster.Driver, error) {
		return driver{o, new(resetCosts), nodeimage.NewFinder()}, nil
	},
}

type driver struct {
	cluster.Options
	costs      *resetCosts
	nodeImages *nodeimage.Finder
}

// An API server with many CRDs grows to about this many bytes.
const memoryPerCell = 1 << 30

// Capacity is about one cell for each core, because such a cell hardly waits.
func (driver) Capacity(ctx context.Context, _ versions.Kubernetes) (cells, boots int) {
	n := min(runtime.NumCPU()+1, 8)
	out, _ := exec.CommandContext(ctx, "sh", "-c", cluster.MemoryLimitScript).Output() // no number, no limit
	if limit, err := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64); err == nil {
		n = int(max(1, min(int64(n), limit/memoryPerCell)))
	}
	return n, n
}

func (driver) Supports(versions.Kubernetes) error { return nil }

func (d driver) Pull(ctx context.Context, release versions.Kubernetes) error {
	_, _, err := d.programs(ctx, release)
	return err
}

// programs finds the folder that holds kube-apiserver and etcd, and the image that they are from, if any.
func (d driver) programs(ctx context.Context, release versions.Kubernetes) (dir, image string, err error) {
	if d.APIBinaries == "" {
		ctx, cancel := context.WithTimeout(ctx, retry.PullTimeout)
		defer cancel()
		if image, err = d.nodeImages.Find(ctx, d.Options, release); err != nil {
			return "", "", err
		}
		dir, err = d.Images.Programs(ctx, image)
		return dir, image, err
	}
	dir, err = filepath.Abs(cluster.Expand(d.APIBinaries, release))
	for _, name := range []string{"kube-apiserver", "etcd"} {
		if _, missing := os.Stat(filepath.Join(dir, name)); missing != nil {
			return "", "", fmt.Errorf("--api-binaries has no %s for %s: %w", name, release, missing)
		}
	}
	return dir, "", err
}

// noteImage records the image that the programs are from, if any.
func noteImage(c *cluster.Cluster, image, programs string) {
	if image != "" {
		c.Image = image
		c.ImageID = images.SourceOf(programs)
	}
}

func (d driver) Boot(ctx context.Context, c *cluster.Cluster, request cluster.Request) error {
	programs, image, err := d.programs(ctx, request.Release)
	if err != nil {
		return err
	}
	noteImage(c, image, programs)
	f, err := folder.New(ctx)
	if err != nil {
		return err
	}
	i := &instance{driver: d, cluster: c, folder: f, plane: newControlPlane(f, programs, request.Shape)}
	c.Kubeconfig = f.File("kubeconfig")
	c.Lifecycle = i
	c.WebhookSwitch = i

	var stages cluster.Stages
	if request.Shape.Managed {
		i.plane.APIServer.Configure().Set("admission-control-config-file", f.File("admission.yaml"))
		stages.Add("configure admission", func(context.Context) error {
			return os.WriteFile(f.File("admission.yaml"), []byte(cluster.ManagedAdmission), 0o600)
		})
	}
	stages.Add("start the API server", func(ctx context.Context) error { return i.plane.start(ctx, c.Kubeconfig) })
	stages.Add("connect to it", func(context.Context) error { return c.ConnectByKubeconfig() })
	stages.Add("read its version", func(ctx context.Context) error { return c.Discover(ctx, request.Release) })
	stages.Add("wait for its own objects", func(ctx context.Context) error { return retry.Until(ctx, i.bootstrapped) })
	if request.Shape.Managed {
		stages.Add("admit the cluster's critical pods", c.AdmitCriticalPods)
	}
	stages.Add("create the namespaces for the checks", c.CreateNamespaces)
	stages.Add("record the empty cluster", c.RecordBaseline)
	defer func(start time.Time) { i.bootTook = time.Since(start) }(time.Now())
	return stages.Run(ctx)
}

// An instance is one running cluster.
type instance struct {
	driver
	cluster *cluster.Cluster
	folder  folder.Folder
	plane   *controlPlane

	bootTook time.Duration
}

// bootstrapped returns an error until the API server has made its own objects, which it does after it reports ready.
func (i *instance) bootstrapped(ctx context.Context) error {
	core, get := i.cluster.Client.CoreV1(), metav1.GetOptions{}
	_, noNamespace := core.Namespaces().Get(ctx, "kube-node-lease", get)
	_, noService := core.Services(metav1.NamespaceDefault).Get(ctx, "kubernetes", get)
	_, noConfigMap := core.ConfigMaps(metav1.NamespaceSystem).Get(ctx, "extension-apiserver-authentication", get)
	return errors.Join(i.cluster.Ping(ctx), noNamespace, noService, noConfigMap)
}

func (i *instance) CallsWebhooks() bool { return i.plane.webhooks }

// CallWebhooks restarts the API server, if the setting changes.
func (i *instance) CallWebhooks(ctx context.Context, on bool) error {
	if i.plane.webhooks == on {
		return nil
	}
	return i.restart(ctx, on)
}

// Upgrade restarts the API server as that of another release. etcd stays.
func (i *instance) Upgrade(ctx context.Context, release versions.Kubernetes) error {
	programs, image, err := i.programs(ctx, release)
	if err != nil {
		return err
	}
	i.plane.server.program = filepath.Join(programs, "kube-apiserver")
	noteImage(i.cluster, image, programs)
	return i.restart(ctx, i.plane.webhooks)
}

func (i *instance) restart(ctx context.Context, webhooks bool) error {
	i.cluster.MarkDirty() // a new server rewrites some objects of the baseline
	ctx, cancel := context.WithTimeout(ctx, retry.BootTimeout)
	defer cancel()
	if err := i.plane.restart(ctx, webhooks); err != nil {
		return fmt.Errorf("restart the API server: %w", err)
	}
	return retry.Until(ctx, i.cluster.Ping)
}

func (i *instance) Delete() error {
	i.plane.stop()
	return i.folder.Remove()
}

var errNewIsCheaper = errors.New("a new API server comes sooner")

// resetCosts is what the resets of a run have shown. The API server takes its time over each CRD that is deleted.
type resetCosts struct {
	mu sync.Mutex
	// tooMany is the fewest CRDs with which a reset has taken longer than a boot. It is 0 until one has.
	tooMany int
}

func (c *resetCosts) worthTrying(crds int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tooMany == 0 || crds < c.tooMany
}

func (c *resetCosts) overran(crds int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if crds > 0 && (c.tooMany == 0 || crds < c.tooMany) {
		c.tooMany = crds
	}
}

// Reset gives up once it has taken as long as the boot did. It does not begin where one with no more CRDs has given up.
func (i *instance) Reset(ctx context.Context) error {
	crds, err := i.cluster.CountCRDs(ctx)
	if err != nil {
		return err
	}
	if !i.costs.worthTrying(crds) {
		return errNewIsCheaper
	}
	ctx, cancel := context.WithTimeoutCause(ctx, i.bootTook, errNewIsCheaper)
	defer cancel()
	if err = i.cluster.RestoreBaseline(ctx); err != nil && errors.Is(context.Cause(ctx), errNewIsCheaper) {
		i.costs.overran(crds)
		return errNewIsCheaper
	}
	return err
}
