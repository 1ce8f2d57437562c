package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// The apiProvider starts a real API server and etcd as processes of the user's own.
type apiProvider struct{ Options }

// room keeps the cores busy: such a cell hardly waits.
func (apiProvider) room(context.Context, versions.Release) (cells, boots int) {
	n := min(runtime.NumCPU()+1, 8)
	return n, n
}

func (apiProvider) supports(versions.Release) error { return nil }

func (p apiProvider) pull(ctx context.Context, release versions.Release) error {
	_, err := p.programs(ctx, release)
	return err
}

// programs finds the folder that holds kube-apiserver and etcd.
func (p apiProvider) programs(ctx context.Context, release versions.Release) (string, error) {
	if p.APIBinaries == "" {
		ctx, cancel := context.WithTimeout(ctx, pullTimeout)
		defer cancel()
		return p.Images.Programs(ctx, p.image(release))
	}
	dir, err := filepath.Abs(expand(p.APIBinaries, release))
	for _, name := range []string{"kube-apiserver", "etcd"} {
		if _, missing := os.Stat(filepath.Join(dir, name)); missing != nil {
			return "", fmt.Errorf("--api-binaries has no %s for %s: %w", name, release, missing)
		}
	}
	return dir, err
}

func (p apiProvider) boot(ctx context.Context, c *Cluster, release versions.Release, shape spec.Shape, _ func(string)) error {
	programs, err := p.programs(ctx, release)
	if err != nil {
		return err
	}
	if p.APIBinaries == "" {
		c.Image = p.image(release)
	}
	if c.folder, err = newFolder(); err != nil {
		return err
	}
	c.Capabilities = evidence.Capabilities{evidence.Disposable}
	c.Podless, c.Mirror, c.plane = true, p.Images.Mirror(), newPlane(c.folder, programs, shape)
	c.Kubeconfig = c.folder.file("kubeconfig")
	c.reset = func(ctx context.Context) error { return errors.Join(c.CallWebhooks(ctx, false), until(ctx, c.sweep)) }
	c.remove = func() error { c.plane.stop(); return c.folder.remove() }
	return runStages(ctx,
		stage{"start the API server", func(ctx context.Context) error { return c.plane.start(ctx, c.Kubeconfig) }},
		stage{"connect to it", func(context.Context) error { return c.connectByKubeconfig() }},
		stage{"read its version", func(ctx context.Context) error { return c.discover(ctx, release) }},
		stage{"wait for its own objects", func(ctx context.Context) error { return until(ctx, c.furnished) }},
		stage{"create the namespaces for the checks", c.createNamespaces},
		stage{"record the empty cluster", c.recordBaseline},
	)
}

// furnished returns an error until the API server has made the objects that it makes after it calls itself healthy.
func (c *Cluster) furnished(ctx context.Context) error {
	core, get := c.Client.CoreV1(), metav1.GetOptions{}
	_, noNamespace := core.Namespaces().Get(ctx, "kube-node-lease", get)
	_, noService := core.Services(metav1.NamespaceDefault).Get(ctx, "kubernetes", get)
	_, noConfigMap := core.ConfigMaps(metav1.NamespaceSystem).Get(ctx, "extension-apiserver-authentication", get)
	return errors.Join(c.Ping(ctx), noNamespace, noService, noConfigMap)
}

// CallWebhooks says whether a podless cluster's API server calls admission webhooks. At first it does not:
// no pod will ever answer, so each would refuse what it lets in on a whole cluster. A change restarts the server.
func (c *Cluster) CallWebhooks(ctx context.Context, on bool) error {
	if c.plane.webhooks == on {
		return nil
	}
	c.Spoil() // a new server rewrites some objects of the baseline
	return within(ctx, bootTimeout, func(ctx context.Context) error {
		if err := c.plane.restart(ctx, on); err != nil {
			return fmt.Errorf("restart the API server: %w", err)
		}
		return until(ctx, c.Ping)
	})
}

// CallsWebhooks reports whether a podless cluster's API server calls admission webhooks.
func (c *Cluster) CallsWebhooks() bool { return c.plane.webhooks }
