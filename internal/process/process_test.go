package process

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/spec"
)

func command(dir string, args ...string) *spec.Command {
	return &spec.Command{Args: args, Dir: dir, Base: dir}
}

func mustRun(t *testing.T, c *spec.Command) Result {
	t.Helper()
	result, err := Run(t.Context(), c, Environment(), time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestArgumentsStayArguments(t *testing.T) {
	got := mustRun(t, command(t.TempDir(), "printf", "<%s>", "a b", "$HOME", "; exit 1", "*"))
	if want := (Result{Output: "<a b><$HOME><; exit 1><*>"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAFailureKeepsItsStatusAndBothStreams(t *testing.T) {
	dir := t.TempDir()
	got := mustRun(t, command(dir, "sh", "-c", "pwd; echo bad >&2; exit 7"))
	if want := (Result{Exit: "exit status 7", Output: dir + "\nbad\n"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestNoVariableLeadsToAnotherCluster(t *testing.T) {
	steering := []string{"KUBECONFIG", "HELM_KUBEAPISERVER", "HELM_KUBECONTEXT", "HELM_NAMESPACE", "KUBERNETES_SERVICE_HOST", "KUBERNETES_MASTER"}
	for _, name := range append(steering, "HELM_PLUGINS", "MINE") {
		t.Setenv(name, "inherited")
	}
	env := Environment(map[string]string{"MINE": "given"})
	for _, name := range steering {
		if value, set := env[name]; set {
			t.Errorf("%s is %q", name, value)
		}
	}
	if env["HELM_PLUGINS"] != "inherited" || env["MINE"] != "given" {
		t.Errorf("HELM_PLUGINS is %q and MINE is %q", env["HELM_PLUGINS"], env["MINE"])
	}
}

// The child holds a pipe open and ignores SIGTERM. Reading the pipe to its end returns only once the child is dead.
func TestNoChildOutlivesTheCommand(t *testing.T) {
	for name, then := range map[string]string{"it succeeds": "exit 0", "it is stopped": "wait"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			done := make(chan Result, 1)
			go func() {
				result, _ := Run(ctx, command(dir, "sh", "-c", `trap '' TERM; exec 3>pipe; sleep 3600 & `+then), Environment(), time.Hour)
				done <- result
			}()
			pipe, err := os.Open(filepath.Join(dir, "pipe"))
			if err != nil {
				t.Fatal(err)
			}
			defer pipe.Close()
			if then == "wait" {
				stop()
			}
			if _, err := io.ReadAll(pipe); err != nil {
				t.Fatal(err)
			}
			if result := <-done; (result.Exit == "") != (then == "exit 0") || result.TimedOut {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func TestACommandThatOutlastsItsTimeoutFailsEvenIfItThenExitsWithZero(t *testing.T) {
	result, err := Run(t.Context(), command(t.TempDir(), "sh", "-c", "trap 'exit 0' TERM; sleep 3600 & wait"), Environment(), 2*time.Second)
	if err != nil || !result.TimedOut || result.Exit == "" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestOnlyWholeLinesFromTheEndAreKept(t *testing.T) {
	output := mustRun(t, command(t.TempDir(), "sh", "-c", "yes 0123456789 | head -n 500000; echo last")).Output
	if len(output) > maxOutput+100 || !strings.HasPrefix(output, "[earlier output was dropped]\n0123456789\n") || !strings.HasSuffix(output, "last\n") {
		t.Errorf("%d bytes were kept, from %.50q", len(output), output)
	}
}

func TestAProgramThatCannotStartIsAnErrorThatSaysWhy(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"crlf": "#!/bin/sh\r\n", "bom": "\ufeff#!/bin/sh\n", "bare": "exit 0\n", "exotic": "#!/no/such/shell\n", "plain.txt": "#!/bin/sh\n",
	} {
		mode := os.FileMode(0o700)
		if filepath.Ext(name) != "" {
			mode = 0o600
		}
		syscall.ForkLock.RLock() // a child of another test must not inherit the open file
		err := os.WriteFile(filepath.Join(dir, name), []byte(text), mode)
		syscall.ForkLock.RUnlock()
		if err != nil {
			t.Fatal(err)
		}
	}
	for program, want := range map[string]string{
		"./absent": "no such file", "./crlf": "CRLF", "./bom": "byte order mark", "./bare": "needs a #! line", "./exotic": "interpreter",
		"./plain.txt": "chmod +x", "crlf": "write ./crlf", "go test": "an item of its own",
	} {
		if _, err := Run(t.Context(), command(dir, program), Environment(), time.Minute); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", program, err, want)
		}
	}
}
