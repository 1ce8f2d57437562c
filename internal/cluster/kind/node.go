package kind

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"github.com/seatrial/seatrial/internal/engine"
)

// A node runs commands in one container. kind's own node API would keep all their output in memory.
// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/exec/local.go
type node struct {
	engine engine.Engine
	name   string
}

// exec runs a command with all capabilities, as kind does. stdin and stdout may be nil.
// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/providers/docker/node.go
func (n node) exec(ctx context.Context, stdin io.Reader, stdout io.Writer, command ...string) error {
	args := []string{"exec", "--privileged"}
	if stdin != nil {
		args = append(args, "--interactive")
	}
	if err := n.engine.Run(ctx, stdin, stdout, append(append(args, n.name), command...)...); err != nil {
		return fmt.Errorf("run %s on %s: %w", command[0], n.name, err)
	}
	return nil
}

func (n node) run(ctx context.Context, command ...string) (string, error) {
	var out strings.Builder
	err := n.exec(ctx, nil, &out, command...)
	return out.String(), err
}

func (n node) script(ctx context.Context, script string, args ...string) (string, error) {
	return n.run(ctx, bash(script, args...)...)
}

func bash(script string, args ...string) []string {
	return append([]string{"bash", "-ec", script, "seatrial"}, args...)
}

// stream starts a command, and returns a connection to its input and output. Closing it closes the input.
// The channel gets the command's result once the output has ended.
func (n node) stream(ctx context.Context, command ...string) (net.Conn, <-chan error) {
	ours, theirs := net.Pipe()
	ended := make(chan error, 1)
	// A file, unlike any other reader, lets the command end while its input is still open.
	stdin, toNode, err := os.Pipe()
	if err != nil {
		ended <- errors.Join(err, theirs.Close())
		return ours, ended
	}
	go func() {
		_, _ = io.Copy(toNode, theirs) // either end may close first
		_ = toNode.Close()
	}()
	go func() { ended <- errors.Join(n.exec(ctx, stdin, theirs, command...), theirs.Close(), stdin.Close()) }()
	return ours, ended
}

// relay ends a script. It copies the script's input to descriptor 4 and descriptor 3 to its output, until either ends.
const relay = `
cat <&0 >&4 & cat <&3 & wait -n || true
kill $(jobs -p) 2>/dev/null || true`
