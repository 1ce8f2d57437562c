package cluster

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/seatrial/seatrial/internal/spec"
)

// A plane is an API server and its etcd. It does without envtest's Environment, which USE_EXISTING_CLUSTER would
// steer to a cluster of the user's.
type plane struct {
	envtest.ControlPlane
	etcd, server *tether
	// webhooks says whether the API server calls them.
	webhooks bool
}

// Service networks as kind has them, for add-ons that ask for a fixed address.
var serviceNetworks = map[string]string{"ipv4": "10.96.0.0/16", "dual": "10.96.0.0/16,fd00:10:96::/112"}

func newPlane(f folder, programs string, shape spec.Shape) *plane {
	p := &plane{
		etcd:   &tether{program: filepath.Join(programs, "etcd"), script: f.file("etcd")},
		server: &tether{program: filepath.Join(programs, "kube-apiserver"), script: f.file("kube-apiserver")},
	}
	p.Etcd = &envtest.Etcd{Path: p.etcd.script, DataDir: f.file("data"), StartTimeout: bootTimeout}
	p.APIServer = &envtest.APIServer{Path: p.server.script, CertDir: f.path, StartTimeout: bootTimeout}
	flags := p.APIServer.Configure().
		// With this it looks for a Service's endpoints, finds none and fails. Without, it would dial the Service's address.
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
	p.admit(false)
	return p
}

func (p *plane) admit(webhooks bool) {
	// The first waits for what a controller makes, and the second adds finalizers that only a controller clears.
	off := "ServiceAccount,StorageObjectInUseProtection"
	if p.webhooks = webhooks; !webhooks {
		off += ",MutatingAdmissionWebhook,ValidatingAdmissionWebhook"
	}
	p.APIServer.Configure().Set("disable-admission-plugins", off)
}

func (p *plane) start(ctx context.Context, kubeconfig string) error {
	if err := p.etcd.launch(ctx, p.Etcd.Start); err != nil {
		return err
	}
	p.APIServer.EtcdURL = p.Etcd.URL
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

func (p *plane) restart(ctx context.Context, webhooks bool) error {
	p.server.cut()
	_ = p.APIServer.Stop() // only to wait until the port is free: the process is dying already
	p.admit(webhooks)
	return p.server.launch(ctx, p.APIServer.Start)
}

func (p *plane) stop() {
	p.server.cut()
	p.etcd.cut()
	_ = p.Stop() // as in restart
}
