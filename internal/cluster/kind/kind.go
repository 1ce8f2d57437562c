// Package kind is the provider that makes whole clusters in containers.
// It reaches a node only through the engine's exec, and uses only tools that the official node images have.
package kind

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/cluster/internal/nodeimage"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// Provider is this package's row.
var Provider = cluster.Provider{
	Name: "kind", Summary: "whole clusters in containers",
	Capabilities: spec.Capabilities{
		spec.RunsPods, spec.NodeAccess, spec.AuditLog, spec.PullsFromMirror, spec.Disposable,
	},
	Flags:      []string{"node-image", "newer-kubelet", "fresh", "parallel", "keep-failed", "reuse"},
	UsesEngine: func(cluster.Options) bool { return true },
	Open:       open,
	Clean:      clean,
}

type driver struct {
	cluster.Options
	engine engine.Engine
	// deleteTimeout is how long the engine may take to delete a cluster.
	deleteTimeout time.Duration
	*gauge
	// pulled has the ID of each node image that the engine is known to have.
	pulled     *cache.Memo[string]
	nodeImages *nodeimage.Finder
}

func newDriver(o cluster.Options, e engine.Engine) driver {
	return driver{
		Options: o, engine: e, deleteTimeout: retry.DeleteTimeout,
		gauge: new(gauge), pulled: new(cache.Memo[string]), nodeImages: nodeimage.NewFinder(),
	}
}

func open(ctx context.Context, o cluster.Options) (cluster.Driver, error) {
	e, err := engine.Find(ctx)
	if err != nil {
		return nil, err
	}
	d := newDriver(o, e)
	// The clusters of a killed run would take this one's room. Failures are for `seatrial clean` to report.
	_, _ = folder.RemoveOrphans(folder.Filter{Containers: true}, d.deleteCluster)
	return d, nil
}

func (d driver) Supports(release versions.Kubernetes) error {
	return Supports(d.engine, d.kubeletFor(release))
}

// Supports says why a release cannot run on an engine, and after a semicolon what to do about it.
func Supports(e engine.Engine, release versions.Kubernetes) error {
	var why string
	fix := "use --provider api, or run " + e.Program + " as root"
	switch {
	case release.NeedsCgroupV1 && e.CgroupV2:
		why = fmt.Sprintf("the kubelet of %s needs cgroup v1, and %s has cgroup v2", release, e.Program)
		fix = "use --newer-kubelet, --provider api, or a virtual machine booted with systemd.unified_cgroup_hierarchy=0"
	case e.Rootless && !e.CgroupV2:
		why = "a rootless engine needs cgroup v2"
	case e.Rootless && release.NeedsRoot:
		why = fmt.Sprintf("the kubelet of %s does not run on a rootless engine", release)
	default:
		return nil
	}
	return fmt.Errorf("%w: %s; %s", cluster.ErrUnsupported, why, fix)
}

func (d driver) Pull(ctx context.Context, release versions.Kubernetes) error {
	_, _, err := d.pull(ctx, release)
	if donor := d.kubeletFor(release); err == nil && donor != release {
		return d.Pull(ctx, donor)
	}
	return err
}

// pull fetches a node image unless the engine has it, and returns its name and its ID.
// kind would pull it too, but cannot be cancelled or kept offline.
func (d driver) pull(ctx context.Context, release versions.Kubernetes) (image, id string, err error) {
	ctx, cancel := context.WithTimeout(ctx, retry.PullTimeout)
	defer cancel()
	if image, err = d.nodeImages.Find(ctx, d.Options, release); err != nil {
		return "", "", err
	}
	name := engineName(d.engine, image)
	id, err = d.pulled.Do(ctx, name, func(ctx context.Context) (string, error) {
		if id, err := d.engine.ImageID(ctx, name); err == nil {
			return id, nil
		}
		if d.Offline {
			return "", fmt.Errorf("%s does not have the node image %s, and the run is offline: run `seatrial prepare` first", d.engine.Program, name)
		}
		if _, err := d.engine.Output(ctx, "pull", name); err != nil {
			return "", err
		}
		return d.engine.ImageID(ctx, name)
	})
	return image, id, err
}

// engineName spells an image for the engine. podman takes no short name, and no tag beside a digest.
func engineName(e engine.Engine, image string) string {
	if e.Program == engine.Podman && !strings.HasPrefix(image, "localhost/") {
		return fullName(image)
	}
	return image
}

// fullName spells a reference as containerd and podman store it: with its registry, and with either a tag or a digest.
func fullName(ref string) string {
	parsed, err := name.ParseReference(ref)
	switch {
	case err != nil:
		return ref
	case parsed.Context().RegistryStr() == name.DefaultRegistry:
		return strings.TrimPrefix(parsed.Name(), "index.")
	}
	return parsed.Name()
}

// An instance is one running cluster.
type instance struct {
	driver
	cluster.Request
	cluster *cluster.Cluster
	folder  folder.Folder
	// nodes has the control plane first.
	nodes []node
	// donorID is the image that gives the nodes their kubelet, if that is not their own.
	donorID string
	// mirrorPath is the secret below which the mirror answers the nodes.
	mirrorPath string
	// apiServerPort is where the API server listens in its node.
	apiServerPort string
	// created is closed when kind's Create has returned.
	created chan struct{}

	// attached lasts as long as Seatrial follows the audit log and relays connections.
	attached context.Context
	detach   context.CancelFunc

	// images lists the images that each node came with, by its name. forgotten has those that ForgetImage took away.
	images    map[string][]string
	forgotten sync.Map
}

// newInstance fetches the images of a cluster, and starts nothing.
func (d driver) newInstance(ctx context.Context, c *cluster.Cluster, request cluster.Request) (i *instance, err error) {
	i = &instance{driver: d, Request: request, cluster: c, mirrorPath: newMirrorPath(), apiServerPort: "6443"}
	if c.Image, c.ImageID, err = d.pull(ctx, request.Release); err != nil {
		return nil, err
	}
	if donor := d.kubeletFor(request.Release); donor != request.Release {
		i.Release.KubeletPatch = donorPatch
		_, i.donorID, err = d.pull(ctx, donor)
	}
	return i, err
}

// own makes the instance responsible for the cluster of a folder.
func (i *instance) own(ctx context.Context, f folder.Folder) {
	i.folder = f
	i.attached, i.detach = context.WithCancel(context.WithoutCancel(ctx))
	i.cluster.Lifecycle = i
	i.cluster.Nodes = i
}

func (d driver) Boot(ctx context.Context, c *cluster.Cluster, request cluster.Request) error {
	i, err := d.newInstance(ctx, c, request)
	if err != nil {
		return err
	}
	f, err := folder.ForContainers(ctx)
	if err != nil {
		return err
	}
	i.own(ctx, f)

	var stages cluster.Stages
	stages.Add("create the cluster", i.create)
	stages.Add("connect to it", i.connect)
	if request.Shape.Managed {
		stages.Add("admit the cluster's critical pods", c.AdmitCriticalPods)
	}
	var attach cluster.Stages
	attach.Add("read the cluster's version", func(ctx context.Context) error { return c.Discover(ctx, request.Release) })
	attach.Add("connect the registry mirror", i.serveMirror)
	attach.Add("follow the audit log", i.followAudit)
	attach.Add("create the namespaces for the checks", c.CreateNamespaces)
	stages.Add("prepare it", attach.RunTogether)
	stages.Add("prove the cluster healthy", func(ctx context.Context) error {
		request.Started()
		return i.prove(ctx)
	})
	var record cluster.Stages
	record.Add("its images", i.recordImages)
	record.Add("its objects", c.RecordBaseline)
	stages.Add("record the empty cluster", record.RunTogether)
	if err = stages.Run(ctx); err == nil || errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	return i.explain(context.WithoutCancel(ctx), err)
}

// Reset deletes all that a cell added, and proves that the cluster is as it was and still healthy.
// The proof's pods start while the cell's own stop.
func (i *instance) Reset(ctx context.Context) error {
	i.cluster.Mirror.Override(nil, nil)
	unhooked := make(chan struct{})
	var pods cluster.Stages
	pods.Add("stop the last cell's pods", func(ctx context.Context) error {
		return i.cluster.StopWorkloads(ctx, func() { close(unhooked) })
	})
	pods.Add("prove the nodes healthy", func(ctx context.Context) error {
		select {
		case <-unhooked:
			return i.proveNodes(ctx)
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	var rest cluster.Stages
	rest.Add("delete the last cell's objects", i.cluster.RestoreBaseline)
	rest.Add("remove its images", i.restoreImages)
	defer i.cluster.Mirror.Troubles()
	if err := pods.RunTogether(ctx); err != nil {
		return err
	}
	if err := rest.RunTogether(ctx); err != nil {
		return err
	}
	return i.proveServices(ctx)
}

func (i *instance) Keep() error {
	i.detach()
	i.cluster.Kubeconfig = i.folder.File(kubeconfigFile) // not the one for a relay, which has just ended
	return i.folder.Keep()
}

func (i *instance) Delete() error {
	i.detach()
	i.abortCreate()
	return i.deleteCluster(i.folder)
}
