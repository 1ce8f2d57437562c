// Package engine runs the command line of the container engine, Docker or podman.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/debuglog"
)

// The engines' programs.
const (
	Docker = "docker"
	Podman = "podman"
)

// An Engine is Docker or podman. Its methods need only Program; Find also describes the host.
type Engine struct {
	Program string
	Host
}

// Find returns the first engine that answers. KIND_EXPERIMENTAL_PROVIDER picks one, as it does for kind.
// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/internal/runtime/runtime.go
func Find(ctx context.Context) (Engine, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var reasons []string
	for _, program := range []string{Docker, Podman} {
		if chosen := os.Getenv("KIND_EXPERIMENTAL_PROVIDER"); chosen != "" && chosen != program {
			continue
		}
		e := Engine{Program: program}
		info, err := e.Output(ctx, "info", "--format", "{{json .}}")
		if err == nil {
			e.Host, err = parseInfo(program, info)
		}
		if err == nil {
			return e, nil
		}
		reasons = append(reasons, err.Error())
	}
	return Engine{}, fmt.Errorf("no container engine answers, so install or start Docker or podman, or use --provider api (%s)",
		strings.Join(reasons, "; "))
}

// An Error is a command of the engine that failed.
type Error struct {
	// Command is the program and its subcommand. Stderr is the end of what it printed there.
	Command, Stderr string
	Err             error
}

func (e *Error) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %v: %s", e.Command, e.Err, e.Stderr), ": ")
}
func (e *Error) Unwrap() error { return e.Err }

// Command prepares a command of the engine, for a caller that needs more than Run offers.
func (e Engine) Command(ctx context.Context, args ...string) *exec.Cmd {
	// Later arguments may hold the content of a file.
	debuglog.From(ctx).Debug("calling the engine", "program", e.Program, "args", args[:min(len(args), 3)])
	cmd := exec.CommandContext(ctx, e.Program, args...)
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Run runs a command of the engine. stdin and stdout may be nil. A failure is an *Error.
func (e Engine) Run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr strings.Builder
	cmd := e.Command(ctx, args...)
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		// A command that was cut off says only "signal: killed", so the context's cause comes first.
		return &Error{Command: e.Program + " " + args[0], Stderr: LastLines(stderr.String()), Err: cmp.Or(context.Cause(ctx), err)}
	}
	return nil
}

// Output runs a command of the engine, and returns what it printed without the space around it.
func (e Engine) Output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := e.Run(ctx, nil, &out, args...)
	return strings.TrimSpace(out.String()), err
}

// ImageID returns the ID of an image that the engine has. Docker's starts with "sha256:", and podman's does not.
func (e Engine) ImageID(ctx context.Context, ref string) (string, error) {
	return e.Output(ctx, "image", "inspect", "--format", "{{.Id}}", ref)
}

// ErrNoImage says that the engine does not have an image, or is not installed.
var ErrNoImage = errors.New("the local engine has no such image")

var noImage = regexp.MustCompile(`(?i)no such image|reference does not exist|image not known`)

// Save writes an image's archive to w.
func (e Engine) Save(ctx context.Context, ref string, w io.Writer) error {
	err := e.Run(ctx, nil, w, "save", ref)
	if failed, ok := errors.AsType[*Error](err); ok && (errors.Is(err, exec.ErrNotFound) || noImage.MatchString(failed.Stderr)) {
		return ErrNoImage
	}
	return err
}

// LastLines returns the end of a program's output, which is where it says why it failed.
func LastLines(output string) string {
	const lines, bytes = 12, 4000
	all := strings.Split(strings.TrimSpace(output), "\n")
	end := strings.Join(all[max(0, len(all)-lines):], "\n")
	return strings.ToValidUTF8(end[max(0, len(end)-bytes):], "")
}
