package kind

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/images"
)

// Each node has the mirror on its own loopback, and its connections are carried out through the engine's exec.
// So the host opens no port, and no firewall, proxy or route lies between.
// The port is below those of NodePorts and outgoing connections.
const mirrorAddress = "127.0.0.1:29517"

// The mirror holds the user's pull rights, and a pod on the host's network can reach it. So it answers only below a secret path.
func newMirrorPath() string { return "/" + strings.ToLower(rand.Text()) }

func (i *instance) mirrorURL() string { return "http://" + mirrorAddress + i.mirrorPath }

// containerd before 2.0 ignores a file that has no host. Setting server as well keeps it from going upstream after a miss.
// See https://github.com/containerd/containerd/blob/v1.7.20/remotes/docker/config/hosts.go
const hostsFile = "server = %[1]q\n[host.%[1]q]\n"

const hostsPath = "/etc/containerd/certs.d/_default/hosts.toml"

// serveMirror serves the mirror in each node.
func (i *instance) serveMirror(ctx context.Context) error {
	i.cluster.Mirror.SetNode(images.Node{Image: i.cluster.ImageID, Exec: func(ctx context.Context, stdout io.Writer, argv ...string) error {
		return i.nodes[0].exec(ctx, nil, stdout, argv...)
	}})
	for _, n := range i.nodes {
		if err := n.serve(ctx, i.attached, mirrorAddress, http.StripPrefix(i.mirrorPath, i.cluster.Mirror)); err != nil {
			return err
		}
	}
	return nil
}

const (
	// listenScript listens on $1 until its input ends, and runs the script $2 on each connection.
	// The images have no socat or netcat, but they all have systemd.
	listenScript = `SYSTEMD_LOG_LEVEL=warning systemd-socket-activate --accept --inetd --listen "$1" bash -ec "$2" 2>&1 &
cat <&0 >/dev/null & wait -n || true
kill $(jobs -p) 2>/dev/null`
	// acceptScript offers its connection as two named pipes, and announces their folder.
	acceptScript = `pipes=$(mktemp -d); trap 'rm -r "$pipes"' EXIT
mkfifo "$pipes/request" "$pipes/response"
echo "` + announcement + `$pipes" >&2
exec 4>"$pipes/request" 3<"$pipes/response"` + relay
	announcement = "seatrial accepted "
	// askScript requests the URL $1, and gives its listener a second to come up.
	askScript = `for _ in {1..20}; do
  curl --silent --show-error --max-time 20 --noproxy '*' "$1" && exit || [ $? = 7 ] || break
  sleep 0.05
done; exit 1`
	// attachScript takes up the pipes in the folder $1.
	attachScript = `exec 3<"$1/request" 4>"$1/response"` + relay
)

// serve answers HTTP requests to an address in the node, until lifetime ends. It returns once a request has got through.
func (n node) serve(ctx, lifetime context.Context, address string, handler http.Handler) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	l := &nodeListener{node: n, lifetime: lifetime}
	l.control, _ = n.stream(lifetime, bash(listenScript, address, acceptScript)...)
	l.lines = bufio.NewScanner(l.control)
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { fail(server.Serve(l)) }()
	err := retry.For(ctx, time.Minute, func(ctx context.Context) error {
		_, err := n.script(ctx, askScript, "http://"+address)
		return err
	})
	if err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	return nil
}

// A nodeListener accepts the connections that listenScript announces.
type nodeListener struct {
	node     node
	lifetime context.Context
	control  net.Conn
	lines    *bufio.Scanner
}

func (l *nodeListener) Accept() (net.Conn, error) {
	var said strings.Builder
	for l.lines.Scan() {
		if pipes, found := strings.CutPrefix(l.lines.Text(), announcement); found {
			conn, _ := l.node.stream(l.lifetime, bash(attachScript, pipes)...) // if that fails, so does the first read
			return conn, nil
		}
		fmt.Fprintln(&said, l.lines.Text())
	}
	return nil, fmt.Errorf("the listener on %s has ended: %s", l.node.name, engine.LastLines(said.String()))
}

func (l *nodeListener) Close() error   { return l.control.Close() }
func (l *nodeListener) Addr() net.Addr { return l.control.LocalAddr() }
