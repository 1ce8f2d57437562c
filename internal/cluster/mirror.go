package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Nodes know the mirror by this name. kind's NO_PROXY covers ".svc", so no proxy comes between.
const mirrorHost = "mirror.seatrial.svc"

// A mirrorAddress is fixed before the nodes boot. The mirror holds the user's pull rights,
// so it answers only below a secret path that the cluster's own nodes know.
type mirrorAddress struct {
	port   int
	secret string
}

func newMirrorAddress(ctx context.Context) (mirrorAddress, error) {
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return mirrorAddress{}, fmt.Errorf("find a port for the registry mirror: %w", err)
	}
	return mirrorAddress{port: free.Addr().(*net.TCPAddr).Port, secret: strings.ToLower(rand.Text())}, free.Close()
}

func (a mirrorAddress) url() string {
	return fmt.Sprintf("http://%s:%d/%s", mirrorHost, a.port, a.secret)
}

// A route is an address to listen on, and the address under which a node reaches it.
type route struct{ listen, dial string }

// routes lists the ways from a node to this process, the most private first. local are this host's addresses.
func (c *Cluster) routes(ctx context.Context, local []string) []route {
	var routes []route
	// A rootful Linux engine puts the host on the nodes' bridge.
	if fields := strings.Fields(c.try(ctx, "ip -4 route show default")); len(fields) > 2 && slices.Contains(local, fields[2]) {
		if routes = []route{{fields[2], fields[2]}}; !c.engine.Rootless {
			return routes
		}
	}
	// An engine in a virtual machine forwards a name of its own to the host's loopback, and pasta to the host's address.
	for _, name := range []string{"host.docker.internal", "host.containers.internal"} {
		if fields := strings.Fields(c.try(ctx, "getent ahostsv4 "+name)); len(fields) > 0 {
			for _, ip := range append([]string{"127.0.0.1"}, local...) {
				routes = append(routes, route{ip, fields[0]})
			}
		}
	}
	// Any other rootless engine reaches the host only as another machine would.
	for _, ip := range local {
		routes = append(routes, route{ip, ip})
	}
	return routes
}

func localAddresses() []string {
	var ips []string
	addresses, _ := net.InterfaceAddrs() // without them there is no route to offer
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			ips = append(ips, network.IP.String())
		}
	}
	return ips
}

// containerd before 2.0 ignores a file that has no host. Setting server as well keeps it from going upstream after a miss.
const pointAtMirror = `mkdir -p /etc/containerd/certs.d/_default
printf 'server = "%s"\n[host."%s"]\n' "$1" "$1" >/etc/containerd/certs.d/_default/hosts.toml
echo "$2 ` + mirrorHost + `" >>/etc/hosts`

// serveMirror listens where the nodes can reach it, and points their containerd there.
func (c *Cluster) serveMirror(ctx context.Context, address mirrorAddress) error {
	c.registry = &http.Server{Handler: http.StripPrefix("/"+address.secret, c.Mirror), ReadHeaderTimeout: time.Minute}
	port := strconv.Itoa(address.port)
	errs := []error{errors.New("no node can reach this host; a firewall may refuse the engine's network, and rootless podman 5.0 to 5.2 has no way to it")}
	for _, route := range c.routes(ctx, localAddresses()) {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(route.listen, port))
		if err != nil {
			errs = append(errs, err)
			continue
		}
		go c.registry.Serve(listener) //nolint:errcheck // it ends when the listener is closed
		_, err = c.run(ctx, c.nodes[0], "curl", "--fail", "--silent", "--show-error", "--max-time", "5", "--noproxy", "*",
			"--resolve", mirrorHost+":"+port+":"+route.dial, address.url()+"/v2/")
		if err != nil {
			errs = append(errs, err, listener.Close())
			continue
		}
		for _, node := range c.nodes {
			if _, err := c.run(ctx, node, "bash", "-ec", pointAtMirror, "mirror", address.url(), route.dial); err != nil {
				return err
			}
		}
		return nil
	}
	return errors.Join(errs...)
}
