package images

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func TestProbeSleepsUntilSIGTERM(t *testing.T) {
	for _, args := range [][]string{nil, {"--ignored"}} {
		cmd := exec.CommandContext(t.Context(), "bash", append([]string{"-c", probeScript, "probe"}, args...)...)
		check(t, cmd.Start())
		eventually(t, "it sleep", func() bool {
			child := must(os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", cmd.Process.Pid)))
			name, _ := os.ReadFile(fmt.Sprintf("/proc/%s/comm", bytes.TrimSpace(child))) // there may be no child yet
			return string(name) == "sleep\n"
		})
		check(t, cmd.Process.Signal(syscall.SIGTERM))
		check(t, cmd.Wait())
	}
}

// This machine stands in for the node, and a changed root for the container.
func TestProbeImageHoldsAllThatItNeeds(t *testing.T) {
	_, notDebian := os.Stat("/etc/debian_version")
	if _, noCurl := os.Stat("/usr/bin/curl"); notDebian != nil || noCurl != nil || os.Geteuid() != 0 {
		t.Skip("it needs root, and a Debian or Ubuntu with curl")
	}
	n, root := newNode(t, Options{Offline: true}), t.TempDir()
	n.SetNode(Node{Image: "host", Exec: func(ctx context.Context, w io.Writer, argv ...string) error {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Stdout, cmd.Stderr = w, os.Stderr
		return cmd.Run()
	}})
	config, layers := pullProbe(t, n, runtime.GOARCH)
	for _, layer := range layers {
		unpack := exec.CommandContext(t.Context(), "tar", "-xC", root)
		unpack.Stdin = bytes.NewReader(layer)
		check(t, unpack.Run())
	}
	writeFile(t, root, "etc/hosts", []byte("127.0.0.1 service\n"))
	check(t, os.Chmod(writeFile(t, root, "dev/null", nil), 0o666))
	check(t, os.Chmod(root, 0o755))
	server := httptest.NewServer(answer(http.StatusOK, "hello"))
	defer server.Close()

	url := strings.Replace(server.URL, "127.0.0.1", "service", 1)
	cmd := exec.CommandContext(t.Context(), config.Config.Entrypoint[0], "http", url, "--contains=hello", "--wait=0")
	cmd.Dir, cmd.Env = "/", config.Config.Env
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: 65532, Gid: 65532}}
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "probe: http "+url+": status 200\n" {
		t.Errorf("got %q, %v", out, err)
	}
}
