package cluster

import (
	"context"
	"fmt"
	"time"

	kind "sigs.k8s.io/kind/pkg/cluster"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

type kindProvider struct {
	Options
	engine *engine
}

func openKind(ctx context.Context, o Options) (provider, error) {
	e, err := findEngine(ctx)
	if err != nil {
		return nil, err
	}
	// What a killed run left would take the room of this one's. What cannot be removed is for `seatrial clean` to report.
	_, _ = e.removeOrphans(false)
	return kindProvider{o, e}, nil
}

func (p kindProvider) supports(release versions.Release) error {
	return p.engine.Supports(p.kubeletFor(release))
}

func (p kindProvider) pull(ctx context.Context, release versions.Release) error {
	_, err := p.engine.pull(ctx, p.image(release), p.Offline)
	if donor := p.kubeletFor(release); err == nil && donor != release {
		return p.pull(ctx, donor)
	}
	return err
}

func (p kindProvider) boot(ctx context.Context, c *Cluster, release versions.Release, shape spec.Shape, progress func(string)) (err error) {
	c.Capabilities = evidence.Capabilities{evidence.RunsPods, evidence.NodeAccess, evidence.AuditLog, evidence.PullsFromMirror, evidence.Disposable}
	c.engine, c.Image, c.Mirror, c.reset = p.engine, p.image(release), p.Images.Mirror(), c.resetNodes
	if c.ImageID, err = p.engine.pull(ctx, c.Image, true); err != nil {
		return err
	}
	if donor := p.kubeletFor(release); donor != release {
		release.KubeletPatch = donorPatch
		if c.donorID, err = p.engine.pull(ctx, p.image(donor), true); err != nil {
			return err
		}
	}
	address, err := newMirrorAddress(ctx)
	if err != nil {
		return err
	}
	if c.folder, err = newFolder(); err != nil {
		return err
	}
	c.remove = func() error { return p.engine.removeCluster(c.folder) }
	err = runStages(ctx,
		stage{"create the cluster", func(ctx context.Context) error { return c.create(ctx, release, shape, address) }},
		stage{"read the cluster's version", func(ctx context.Context) error { return c.discover(ctx, release) }},
		stage{"connect the registry mirror", func(ctx context.Context) error { return c.serveMirror(ctx, address) }},
		stage{"follow the audit log", c.followAudit},
		stage{"create the namespaces for the checks", c.createNamespaces},
		stage{"prove the cluster healthy", func(ctx context.Context) error { progress("prove the cluster healthy"); return c.prove(ctx) }},
		stage{"record the empty cluster", c.recordBaseline},
	)
	if err != nil && shape.IPFamily != "" && shape.IPFamily != "ipv4" && p.engine.lacksIPv6(ctx) {
		return fmt.Errorf("%w: %s gives kind's network no IPv6", ErrUnsupported, p.engine.Program)
	}
	return err
}

func (c *Cluster) create(ctx context.Context, release versions.Release, shape spec.Shape, mirror mirrorAddress) error {
	c.Kubeconfig = c.folder.file("kubeconfig")
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// Each cluster has its own provider, which is not safe for concurrent use.
	provider := kind.NewProvider(c.engine.option, kind.ProviderWithLogger(interlude{work: func() {
		if err := c.furnish(ctx, release.LegacyMirror); err != nil {
			cancel(err)
		}
	}}))
	done := make(chan error, 1)
	go func() {
		done <- provider.Create(c.folder.name(),
			kind.CreateWithV1Alpha4Config(kindConfig(release, shape, c.engine.CgroupV2, mirror.url())),
			kind.CreateWithNodeImage(c.Image),
			kind.CreateWithKubeconfigPath(c.Kubeconfig))
	}()
	select {
	case err := <-done:
		if err != nil {
			return withOutput(err)
		}
		return c.connectByKubeconfig()
	case <-ctx.Done():
		c.abort(done)
		return context.Cause(ctx)
	}
}

// abort ends kind's Create, which takes no context, by deleting the nodes under it as they appear.
func (c *Cluster) abort(done <-chan error) {
	giveUp := time.After(12 * time.Second)
	for {
		_ = c.engine.removeNodes(c.folder.name()) // the caller deletes once more, and reports that
		select {
		case <-done:
			return
		case <-giveUp:
			return
		case <-time.After(time.Second):
		}
	}
}

// resetNodes deletes all that a cell added, and proves that the cluster is as it was and still healthy.
func (c *Cluster) resetNodes(ctx context.Context) error {
	if err := until(ctx, c.sweep); err != nil {
		return err
	}
	// An image that stayed would hide one that is missing, or an --image under the same name.
	for _, node := range c.nodes {
		script := `ctr --namespace k8s.io images list --quiet | grep -vxFf <(printf '%s\n' "$@") | xargs -r ctr --namespace k8s.io images remove`
		if _, err := c.run(ctx, node, "bash", append([]string{"-c", script, "reset"}, c.baseline.images[node.String()]...)...); err != nil {
			return err
		}
	}
	c.Mirror.Override(nil, nil)
	c.Mirror.Troubles()
	return c.prove(ctx)
}
