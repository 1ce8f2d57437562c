package kind

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/engine"
)

// This script sends one byte as it starts, and one once it is connected.
const dialScript = `printf .; exec 3<>"/dev/tcp/$1/$2" 4>&3; printf .` + relay

func (i *instance) Dial(ctx context.Context, ip string, port int32) (net.Conn, error) {
	// Ending the engine's client does not end a command that hangs in the node. timeout does.
	return i.nodes[0].dial(ctx, ip, strconv.Itoa(int(port)), "timeout", "60")
}

// dial connects from the node. wrapper is a command that runs the script.
func (n node) dial(ctx context.Context, ip, port string, wrapper ...string) (net.Conn, error) {
	conn, ended := n.stream(ctx, append(wrapper, bash(dialScript, ip, port)...)...)
	received, err := io.ReadFull(conn, make([]byte, 2))
	if err == nil {
		return conn, nil
	}
	address := net.JoinHostPort(ip, port)
	err = errors.Join(<-ended, conn.Close())
	if failed, ok := errors.AsType[*engine.Error](err); ok {
		if _, reason, found := strings.Cut(failed.Stderr, "connect: "); found {
			reason, _, _ = strings.Cut(reason, "\n")
			return nil, &cluster.ConnectError{Address: address, Reason: strings.ToLower(reason)}
		}
	}
	// With no byte at all, it is the engine that is slow.
	if started := received == 1; started && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, &cluster.ConnectError{Address: address, Reason: "no answer", Hung: true}
	}
	return nil, fmt.Errorf("dial %s from the node: %w", address, err)
}

// connect reaches the API server at the port that the engine publishes on its own loopback. That is not Seatrial's
// if the engine is remote, or Seatrial runs in a container. The connection then goes through the engine's exec.
func (i *instance) connect(ctx context.Context) error {
	c := i.cluster
	if err := i.correctPort(ctx); err != nil {
		return err
	}
	if err := c.ConnectByKubeconfig(); err != nil {
		return err
	}
	err := c.Client.Discovery().RESTClient().Get().AbsPath("/version").Timeout(15 * time.Second).MaxRetries(0).Do(ctx).Error()
	if _, unreachable := errors.AsType[*url.Error](err); !unreachable {
		return nil
	}
	address, err := i.nodes[0].forward(i.attached, i.apiServerPort)
	if err != nil {
		return err
	}
	kubeconfig, err := clientcmd.LoadFromFile(c.Kubeconfig)
	if err != nil {
		return err
	}
	for _, entry := range kubeconfig.Clusters {
		entry.Server = "https://" + address
	}
	c.Kubeconfig = i.folder.File(kubeconfigFile + "-relayed")
	if err := clientcmd.WriteToFile(*kubeconfig, c.Kubeconfig); err != nil {
		return err
	}
	return c.ConnectByKubeconfig()
}

// correctPort puts the port that the engine has chosen into a kubeconfig that has none. On Docker Desktop, kind takes
// the address from a label, which holds the port that was asked for.
// https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/providers/docker/provider.go#L168
func (i *instance) correctPort(ctx context.Context) error {
	kubeconfig, err := clientcmd.LoadFromFile(i.cluster.Kubeconfig)
	if err != nil {
		return err
	}
	for _, entry := range kubeconfig.Clusters {
		if server, err := url.Parse(entry.Server); err == nil && server.Port() != "" && server.Port() != "0" {
			return nil
		}
		published, err := i.engine.Output(ctx, "port", i.nodes[0].name, i.apiServerPort+"/tcp")
		if err != nil {
			return err
		}
		address, _, _ := strings.Cut(published, "\n")
		entry.Server = "https://" + address
	}
	return clientcmd.WriteToFile(*kubeconfig, i.cluster.Kubeconfig)
}

// forward leads a port on this host's loopback to a port on the node's, until ctx ends. It returns the local address.
func (n node) forward(ctx context.Context, port string) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for local, err := listener.Accept(); err == nil; local, err = listener.Accept() {
			go n.forwardOne(ctx, local, port)
		}
	}()
	return listener.Addr().String(), nil
}

// forwardOne reports no error: the client sees its connection closed.
func (n node) forwardOne(ctx context.Context, local net.Conn, port string) {
	defer local.Close()
	remote, err := n.dial(ctx, "127.0.0.1", port)
	if err != nil {
		return
	}
	go func() {
		defer remote.Close()
		_, _ = io.Copy(remote, local)
	}()
	_, _ = io.Copy(local, remote)
}
