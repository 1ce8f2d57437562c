package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	utilversion "k8s.io/apimachinery/pkg/util/version"
	kind "sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodes"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

const bootTimeout = 8 * time.Minute

// boot creates a cluster and proves it healthy. It leaves nothing behind when it fails.
func (p *Pool) boot(ctx context.Context, release versions.Release, shape spec.Shape, progress func(string)) (*Cluster, error) {
	ctx, cancel := context.WithTimeout(ctx, bootTimeout)
	defer cancel()

	name := fmt.Sprintf("seatrial-%d-%d", os.Getpid(), rand.IntN(1_000_000))
	c := &Cluster{
		Name: name, Image: p.Image(release), Mirror: p.Images.Mirror(),
		engine: p.engine, key: key(release, shape), dir: filepath.Join(os.TempDir(), name), domain: domainOf(shape),
	}
	c.Kubeconfig = filepath.Join(c.dir, "kubeconfig")
	address, err := newMirrorAddress(ctx)
	if err != nil {
		return nil, err
	}
	for _, stage := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"create the cluster", func(ctx context.Context) error { return c.create(ctx, release, shape, address) }},
		{"read the cluster's version", func(ctx context.Context) error { return c.discover(ctx, release) }},
		{"connect the registry mirror", func(ctx context.Context) error { return c.serveMirror(ctx, address) }},
		{"follow the audit log", c.followAudit},
		{"create the namespaces for the checks", c.createNamespaces},
		{"prove the cluster healthy", func(ctx context.Context) error { progress("prove the cluster healthy"); return c.prove(ctx) }},
		{"record the empty cluster", c.recordBaseline},
	} {
		if err := stage.run(ctx); err != nil {
			if shape.IPFamily != "" && shape.IPFamily != "ipv4" && p.engine.lacksIPv6(ctx) {
				err = fmt.Errorf("%w: %s gives kind's network no IPv6", ErrUnsupported, p.engine.program)
			}
			return nil, errors.Join(fmt.Errorf("%s: %w", stage.name, err), c.delete())
		}
	}
	return c, nil
}

func (c *Cluster) create(ctx context.Context, release versions.Release, shape spec.Shape, mirror mirrorAddress) error {
	// A node may run as another user, so the policy has to be readable by all. kind keeps the kubeconfig private.
	policy := filepath.Join(c.dir, "policy")
	file := filepath.Join(policy, "audit.yaml")
	if err := errors.Join(os.Mkdir(c.dir, 0o755), os.Mkdir(policy, 0o755), os.WriteFile(file, []byte(auditPolicy), 0o644),
		os.Chmod(c.dir, 0o755), os.Chmod(policy, 0o755), os.Chmod(file, 0o644)); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		done <- c.engine.kind.Create(c.Name,
			kind.CreateWithV1Alpha4Config(kindConfig(release, shape, c.engine.cgroupV2, policy, mirror.url())),
			kind.CreateWithNodeImage(c.Image),
			kind.CreateWithKubeconfigPath(c.Kubeconfig))
	}()
	select {
	case err := <-done:
		if err != nil {
			return withOutput(err)
		}
	case <-ctx.Done():
		c.abort(done)
		return ctx.Err()
	}
	var err error
	if c.nodes, err = c.engine.kind.ListInternalNodes(c.Name); err != nil {
		return withOutput(err)
	}
	// "control-plane" sorts before "worker".
	slices.SortFunc(c.nodes, func(a, b nodes.Node) int { return strings.Compare(a.String(), b.String()) })
	return c.connect()
}

// abort ends kind's Create, which takes no context, by deleting the nodes under it as they appear.
func (c *Cluster) abort(done <-chan error) {
	giveUp := time.After(15 * time.Second)
	for {
		_ = c.engine.kind.Delete(c.Name, c.Kubeconfig) // the caller deletes once more, and reports that
		select {
		case <-done:
			return
		case <-giveUp:
			return
		case <-time.After(time.Second):
		}
	}
}

func (c *Cluster) discover(ctx context.Context, release versions.Release) error {
	return until(ctx, func(context.Context) error {
		info, err := c.Client.Discovery().ServerVersion()
		if err != nil {
			return err
		}
		parsed, err := utilversion.ParseGeneric(info.GitVersion)
		if err != nil {
			return err
		}
		c.Version, c.Minor = info.GitVersion, int(parsed.Minor())
		if c.Minor != release.Minor {
			return final{fmt.Errorf("%s holds Kubernetes %s, not %s", c.Image, c.Version, release)}
		}
		_, lists, err := c.Client.Discovery().ServerGroupsAndResources()
		c.Served = nil
		for _, list := range lists {
			for _, r := range list.APIResources {
				if !strings.Contains(r.Name, "/") {
					c.Served = append(c.Served, evidence.Resource{APIVersion: list.GroupVersion, Kind: r.Kind, Name: r.Name, Namespaced: r.Namespaced})
				}
			}
		}
		return err
	})
}
