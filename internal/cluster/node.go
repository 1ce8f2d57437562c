package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/kind/pkg/cluster/nodes"
)

func (c *Cluster) run(ctx context.Context, node nodes.Node, command string, args ...string) (string, error) {
	var out strings.Builder
	if err := node.CommandContext(ctx, command, args...).SetStdout(&out).Run(); err != nil {
		if cause := context.Cause(ctx); cause != nil {
			// A command that was cut off says only "signal: killed".
			return "", fmt.Errorf("%w: %w", cause, withOutput(err))
		}
		return "", withOutput(err)
	}
	return out.String(), nil
}

// try runs a script on the control plane, for which failure is an answer.
func (c *Cluster) try(ctx context.Context, script string) string {
	out, _ := c.run(ctx, c.nodes[0], "bash", "-c", script)
	return out
}

// The script sends one byte as it starts and one once it is connected. timeout ends a connection that hangs or is forgotten.
const relay = `printf .; exec 3<>"/dev/tcp/$1/$2" || exit; printf .; cat <&0 >&3 & exec cat <&3`

// Dial opens a TCP connection from the API server's node, by the path that the API server's own calls take.
// The connection lasts until it is closed or ctx ends.
func (c *Cluster) Dial(ctx context.Context, ip string, port int32) (net.Conn, error) {
	// A file, unlike any other reader, lets the command end while its input is still open.
	stdin, toNode, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	ours, theirs := net.Pipe()
	var stderr strings.Builder
	failed := make(chan error, 1)
	go func() {
		_, _ = io.Copy(toNode, theirs) // either end may close first
		cancel()
	}()
	go func() {
		err := c.nodes[0].CommandContext(ctx, "timeout", "60", "bash", "-c", relay, "dial", ip, strconv.Itoa(int(port))).
			SetStdin(stdin).SetStdout(theirs).SetStderr(&stderr).Run()
		failed <- errors.Join(err, theirs.Close(), stdin.Close(), toNode.Close())
	}()
	signs, err := io.ReadFull(ours, make([]byte, 2))
	if err == nil {
		return ours, nil
	}
	// With no byte at all, it is the engine that is slow.
	hung := signs == 1 && errors.Is(ctx.Err(), context.DeadlineExceeded)
	err = <-failed
	address := net.JoinHostPort(ip, strconv.Itoa(int(port)))
	if _, reason, found := strings.Cut(stderr.String(), "connect: "); found {
		reason, _, _ = strings.Cut(reason, "\n")
		return nil, &ConnectError{Address: address, Reason: strings.ToLower(reason)}
	}
	if hung {
		return nil, &ConnectError{Address: address, Reason: "no answer", Hung: true}
	}
	return nil, fmt.Errorf("dial %s from the node: %w", address, withOutput(err))
}

// A ConnectError says that the node works and its peer does not.
type ConnectError struct {
	Address, Reason string
	Hung            bool
}

func (e *ConnectError) Error() string { return "dial tcp " + e.Address + ": " + e.Reason }

// Block drops what the API server's node sends to a Service's port, and returns the way to end that.
// Going by the address before translation leaves the kubelet's probes of the same pods alone.
func (c *Cluster) Block(ctx context.Context, ip string, port int32) (unblock func(context.Context) error, err error) {
	program := "iptables"
	if strings.Contains(ip, ":") {
		program = "ip6tables"
	}
	change := func(ctx context.Context, action string) error {
		_, err := c.run(ctx, c.nodes[0], program, "--wait", action, "OUTPUT", "--protocol", "tcp", "--match", "conntrack",
			"--ctorigdst", ip, "--ctorigdstport", strconv.Itoa(int(port)), "--jump", "DROP")
		return err
	}
	return func(ctx context.Context) error { return change(ctx, "--delete") }, change(ctx, "--insert")
}

const killAPIServer = `pid=$(pgrep --exact kube-apiserver) && kill -KILL $pid && while [ -d /proc/$pid ]; do sleep 0.1; done`

// RestartAPIServer kills the API server and waits until its successor is ready.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	// The kubelet would hold back the next restart, and so lengthen another cell's outage.
	c.Spoil()
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	if _, err := c.run(ctx, c.nodes[0], "bash", "-c", killAPIServer); err != nil {
		return err
	}
	return until(ctx, c.Ping)
}

// Ping returns an error unless the API server is healthy.
func (c *Cluster) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	path := "/readyz"
	if c.Minor < 16 {
		path = "/healthz"
	}
	if err := c.Client.Discovery().RESTClient().Get().AbsPath(path).Do(ctx).Error(); err != nil {
		return fmt.Errorf("the API server is not ready: %w", err)
	}
	return nil
}
