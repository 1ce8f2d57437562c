// Package process runs a command of the user's: with no shell, within a deadline, and leaving no process behind.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/spec"
)

const (
	// maxOutput is how much of the end of a command's output is kept.
	maxOutput = 1 << 20
	// grace is how long a command has to end after SIGTERM, and how long its children may hold its output open after that.
	grace = 3 * time.Second
)

// A Result is how a command ended.
type Result struct {
	// Exit is empty for a success, and otherwise such as "exit status 2" or "signal: killed".
	Exit     string
	TimedOut bool
	// Output is the end of what it wrote to stdout and stderr.
	Output string
}

// Environment returns the variables of this process without those that pick a cluster, with each of more laid over them.
func Environment(more ...map[string]string) map[string]string {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); !spec.PicksCluster(name) {
			env[name] = value
		}
	}
	for _, layer := range more {
		maps.Copy(env, layer)
	}
	return env
}

// Run runs a command with exactly this environment. Its error says why the program could not be started.
func Run(ctx context.Context, c *spec.Command, env map[string]string, timeout time.Duration) (Result, error) {
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(bounded, c.Program(), c.Args[1:]...) //nolint:gosec // the user's own file names it
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	var output tail
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Env, "PWD="+c.Dir)
	cmd.Stdout = &output
	cmd.Stderr = &output
	// A session of its own is a process group too, and has no terminal to prompt on.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = grace
	if err := cmd.Start(); err != nil {
		return Result{}, fmt.Errorf("the command %s cannot be started: %w%s", c.Args[0], err, advice(c, err))
	}
	debuglog.From(ctx).Debug("waiting for a command", "program", c.Args[0], "pid", cmd.Process.Pid, "timeout", timeout)
	err := cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // this fails where the group is empty

	result := Result{Output: output.String()}
	// ErrWaitDelay is a success that left a child in the background, such as a port-forward.
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		result.Exit = err.Error()
		result.TimedOut = bounded.Err() != nil && ctx.Err() == nil
	}
	return result, nil
}

// advice names the cause where the system's error hides it.
func advice(c *spec.Command, err error) string {
	line := firstLine(c.Program())
	switch {
	case strings.ContainsAny(c.Args[0], " =") && line == "":
		return "; give each argument as an item of its own, and variables under env"
	case errors.Is(err, exec.ErrNotFound) && firstLine(filepath.Join(c.Dir, c.Args[0])) != "":
		return "; write ./" + c.Args[0] + " for the file in the working folder"
	case errors.Is(err, fs.ErrPermission):
		return "; make it executable with chmod +x"
	case strings.HasPrefix(line, "\ufeff"):
		return "; remove the byte order mark before its #! line"
	case strings.HasPrefix(line, "#!") && strings.HasSuffix(line, "\r"):
		return "; its lines end with CRLF, so save it with LF"
	case strings.HasPrefix(line, "#!"):
		return "; check the interpreter in its #! line"
	case errors.Is(err, syscall.ENOEXEC):
		return "; a script needs a #! line, and a program must be built for this machine"
	}
	return ""
}

// firstLine is empty for a file that cannot be read, and for a bare name.
func firstLine(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 256))
	line, _, _ := strings.Cut(string(start), "\n")
	return line
}

// A tail keeps the last maxOutput bytes that are written to it.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	if t.kept = append(t.kept, p...); len(t.kept) > 2*maxOutput {
		t.kept = bytes.Clone(t.kept[len(t.kept)-maxOutput-1:]) // the one byte more shows that there was a cut
	}
	return len(p), nil
}

func (t *tail) String() string {
	if len(t.kept) <= maxOutput {
		return string(t.kept)
	}
	// Half a line could hold half a secret.
	_, lines, _ := bytes.Cut(t.kept[len(t.kept)-maxOutput:], []byte("\n"))
	return "[earlier output was dropped]\n" + string(lines)
}
