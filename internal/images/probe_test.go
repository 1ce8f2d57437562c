package images

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// pullProbe returns the configuration and the entry point of the probe for arch.
func pullProbe(t *testing.T, arch string) (*v1.ConfigFile, []byte) {
	n := newNode(t, Options{Offline: true})
	n.Override(map[string]string{Probe: "./absent.tar"}, nil)
	must(n.pull(Probe))
	top := must(v1.NewHash(must(n.Resolve(t.Context(), Probe)).Digest))
	for _, child := range must(parseManifest(must(n.get(Probe, "manifests", top)))).children {
		if child.Platform.Architecture != arch {
			continue
		}
		blobs := must(parseManifest(must(n.get(Probe, "manifests", child.Digest)))).blobs
		config := must(v1.ParseConfigFile(bytes.NewReader(must(n.get(Probe, "blobs", blobs[0].Digest)))))
		files := tar.NewReader(bytes.NewReader(must(n.get(Probe, "blobs", blobs[1].Digest))))
		if h := must(files.Next()); "/"+h.Name != config.Config.Entrypoint[0] || h.Mode != 0o755 || config.RootFS.DiffIDs[0] != blobs[1].Digest {
			t.Fatalf("the layer holds %+v for the configuration %+v", h, config)
		}
		return config, must(io.ReadAll(files))
	}
	t.Fatalf("no probe for %s", arch)
	return nil, nil
}

func TestProbeIsServedForBothArchitectures(t *testing.T) {
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		config, program := pullProbe(t, arch)
		if f := must(elf.NewFile(bytes.NewReader(program))); f.Machine != machine || config.Architecture != arch || config.Config.User != "65532:65532" {
			t.Errorf("%s: got %v with %+v", arch, f.Machine, config)
		}
	}
}

func TestProbeSleepsUntilSIGTERM(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the probe is a Linux program")
	}
	_, program := pullProbe(t, runtime.GOARCH)
	cmd := exec.CommandContext(t.Context(), writeFile(t, t.TempDir(), "probe", program), "ignored")
	check(t, cmd.Start())
	eventually(t, "it sleep with a handler for SIGTERM", func() bool {
		status := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))))
		return strings.Contains(status, "S (sleeping)") && strings.Contains(status, "SigCgt:\t0000000000004000")
	})
	check(t, cmd.Process.Signal(syscall.SIGTERM))
	check(t, cmd.Wait())
}
