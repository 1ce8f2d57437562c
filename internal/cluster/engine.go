package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	kind "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/seatrial/seatrial/internal/versions"
)

// ErrUnsupported marks a cluster that this host cannot run.
var ErrUnsupported = errors.New("cannot run on this host")

// An engine is Docker or podman.
type engine struct {
	program  string
	cgroupV2 bool
	kind     *kind.Provider
}

// findEngine returns the first engine that answers. KIND_EXPERIMENTAL_PROVIDER picks one, as it does for kind.
func findEngine(ctx context.Context) (*engine, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var reasons []string
	for _, candidate := range []struct {
		program, cgroup string
		provider        kind.ProviderOption
	}{
		{"docker", "{{.CgroupVersion}}", kind.ProviderWithDocker()},
		{"podman", "{{.Host.CgroupsVersion}}", kind.ProviderWithPodman()},
	} {
		if chosen := os.Getenv("KIND_EXPERIMENTAL_PROVIDER"); chosen != "" && chosen != candidate.program {
			continue
		}
		e := &engine{program: candidate.program, kind: kind.NewProvider(candidate.provider)}
		version, err := e.run(ctx, "info", "--format", candidate.cgroup)
		if err == nil {
			e.cgroupV2 = strings.HasSuffix(version, "2")
			return e, nil
		}
		reasons = append(reasons, err.Error())
	}
	return nil, fmt.Errorf("no container engine answers, so install or start Docker or podman (%s)", strings.Join(reasons, "; "))
}

func (e *engine) run(ctx context.Context, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, e.program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", e.program, args[0], errors.Join(err, errors.New(lastLines(stderr.String()))))
	}
	return strings.TrimSpace(string(out)), nil
}

func (e *engine) supports(release versions.Release) error {
	if release.NeedsCgroupV1 && e.cgroupV2 {
		return fmt.Errorf("%w: the kubelet of %s needs cgroup v1, and %s has cgroup v2; use a virtual machine booted with systemd.unified_cgroup_hierarchy=0",
			ErrUnsupported, release, e.program)
	}
	return nil
}

// pull fetches a node image unless the engine has it. kind would do so too, but cannot be cancelled or kept offline.
func (e *engine) pull(ctx context.Context, image string, offline bool) error {
	if _, err := e.run(ctx, "image", "inspect", "--format", "{{.Id}}", image); err == nil {
		return nil
	}
	if offline {
		return fmt.Errorf("%s does not have the node image %s, and the run is offline: run `seatrial prepare` first", e.program, image)
	}
	_, err := e.run(ctx, "pull", image)
	return err
}

// lacksIPv6 reports whether kind's network is known to have no IPv6 subnet.
func (e *engine) lacksIPv6(ctx context.Context) bool {
	network, err := e.run(ctx, "network", "inspect", "kind")
	return err == nil && !strings.Contains(network, "::/")
}

// A cluster's name holds the process that made it, so that Clean can tell an orphan from a cluster in use.
var clusterName = regexp.MustCompile(`^seatrial-(\d+)-\d+$`)

// Clean deletes the clusters that Seatrial made and that no running Seatrial owns.
func Clean(ctx context.Context) ([]string, error) {
	e, err := findEngine(ctx)
	if err != nil {
		return nil, err
	}
	names, err := e.kind.List()
	if err != nil {
		return nil, withOutput(err)
	}
	var removed []string
	for _, name := range names {
		match := clusterName.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		if pid, _ := strconv.Atoi(match[1]); !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			continue
		}
		dir := filepath.Join(os.TempDir(), name)
		orphan := Cluster{Name: name, Kubeconfig: filepath.Join(dir, "kubeconfig"), dir: dir, engine: e}
		if err := orphan.delete(); err != nil {
			return removed, err
		}
		removed = append(removed, name)
	}
	return removed, nil
}

// withOutput adds a failed command's output, which kind leaves out of its errors.
func withOutput(err error) error {
	if failed := kindexec.RunErrorForError(err); failed != nil {
		return fmt.Errorf("%w: %s", err, lastLines(string(failed.Output)))
	}
	return err
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-12):], "\n")
}
