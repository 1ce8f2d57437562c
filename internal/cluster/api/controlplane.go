package api

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/seatrial/seatrial/internal/cluster/internal/folder"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/spec"
)

// A controlPlane is an API server and its etcd. It does without envtest's Environment, which USE_EXISTING_CLUSTER would
// steer to a cluster of the user's.
// See https://github.com/kubernetes-sigs/controller-runtime/blob/v0.25.3/pkg/envtest/server.go
type controlPlane struct {
	envtest.ControlPlane
	etcd, server *process
	etcdRuns     sync.WaitGroup
	// data is etcd's folder.
	data  string
	ports []string
	// webhooks says whether the API server calls them.
	webhooks bool
}

// Service networks as kind has them, for add-ons that ask for a fixed address.
var serviceNetworks = map[string]string{"ipv4": "10.96.0.0/16", "dual": "10.96.0.0/16,fd00:10:96::/112"}

func newControlPlane(f folder.Folder, programs string, shape spec.Shape) *controlPlane {
	p := &controlPlane{
		etcd:   &process{program: filepath.Join(programs, "etcd"), script: f.File("etcd")},
		server: &process{program: filepath.Join(programs, "kube-apiserver"), script: f.File("kube-apiserver")},
		data:   f.File("data"),
	}
	p.APIServer = &envtest.APIServer{Path: p.server.script, CertDir: f.Path, StartTimeout: retry.BootTimeout}
	flags := p.APIServer.Configure().
		// The server then looks for a Service's endpoints, finds none and fails, instead of dialling the Service's address.
		Set("enable-aggregator-routing", "true").
		Set("service-cluster-ip-range", cmp.Or(serviceNetworks[shape.IPFamily], serviceNetworks["ipv4"])).
		// It refuses to publish a loopback address for itself, and a host may have no other. Nothing dials this one.
		Set("advertise-address", "192.0.2.1").
		Set("endpoint-reconciler-type", "none")
	for gate, on := range shape.FeatureGates {
		flags.Append("feature-gates", gate+"="+strconv.FormatBool(on))
	}
	for api, value := range shape.RuntimeConfig {
		flags.Append("runtime-config", api+"="+value)
	}
	p.setWebhooks(false)
	return p
}

func (p *controlPlane) setWebhooks(webhooks bool) {
	// The first plugin waits for accounts that only a controller makes. The second adds finalizers that only a controller clears.
	off := "ServiceAccount,StorageObjectInUseProtection"
	if p.webhooks = webhooks; !webhooks {
		off += ",MutatingAdmissionWebhook,ValidatingAdmissionWebhook"
	}
	p.APIServer.Configure().Set("disable-admission-plugins", off)
}

func (p *controlPlane) start(ctx context.Context, kubeconfig string) error {
	var addresses [3]envtest.ListenAddr
	for i := range addresses {
		port, err := p.freePort(ctx)
		if err != nil {
			return err
		}
		addresses[i] = envtest.ListenAddr{Address: loopback, Port: port}
	}
	clients, peers := addresses[0].URL("http", ""), addresses[1].URL("http", "")
	if err := p.etcd.launch(ctx, func() error { return p.startEtcd(ctx, clients.String(), peers.String()) }); err != nil {
		return err
	}
	p.APIServer.EtcdURL = clients
	p.APIServer.ListenAddr = addresses[2]
	if err := p.server.launch(ctx, p.APIServer.Start); err != nil {
		return err
	}
	admin, err := p.AddUser(envtest.User{Name: "seatrial", Groups: []string{"system:masters"}}, &rest.Config{})
	if err != nil {
		return err
	}
	text, err := admin.KubeConfig()
	return errors.Join(err, os.WriteFile(kubeconfig, text, 0o600))
}

func (p *controlPlane) restart(ctx context.Context, webhooks bool) error {
	p.server.kill()
	_ = p.APIServer.Stop() // only to wait until the port is free: the process is dying already
	p.setWebhooks(webhooks)
	return p.server.launch(ctx, p.APIServer.Start)
}

func (p *controlPlane) stop() {
	p.server.kill()
	p.etcd.kill()
	_ = p.Stop() // as in restart
	p.etcdRuns.Wait()
	for _, port := range p.ports {
		reserved.Delete(port)
	}
}
