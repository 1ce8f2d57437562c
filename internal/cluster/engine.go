package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	kind "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

// An engine is Docker or podman.
type engine struct {
	Host
	option kind.ProviderOption
	kind   *kind.Provider
	// patience is how long a cluster's removal may take.
	patience time.Duration
}

// findEngine returns the first engine that answers. KIND_EXPERIMENTAL_PROVIDER picks one, as it does for kind.
func findEngine(ctx context.Context) (*engine, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var reasons []string
	for _, candidate := range []struct {
		program  string
		provider kind.ProviderOption
	}{{"docker", kind.ProviderWithDocker()}, {"podman", kind.ProviderWithPodman()}} {
		if chosen := os.Getenv("KIND_EXPERIMENTAL_PROVIDER"); chosen != "" && chosen != candidate.program {
			continue
		}
		e := &engine{Host: Host{Program: candidate.program}, option: candidate.provider, kind: kind.NewProvider(candidate.provider), patience: removeTimeout}
		info, err := e.run(ctx, "info", "--format", "{{json .}}")
		if err == nil {
			err = e.describe(info)
		}
		if err == nil {
			return e, nil
		}
		reasons = append(reasons, err.Error())
	}
	return nil, fmt.Errorf("no container engine answers, so install or start Docker or podman, or use --provider api (%s)", strings.Join(reasons, "; "))
}

func (e *engine) run(ctx context.Context, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, e.Program, args...)
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		// A client that was cut off says only "signal: killed".
		return "", fmt.Errorf("%s %s: %w", e.Program, args[0], errors.Join(cmp.Or(context.Cause(ctx), err), errors.New(lastLines(stderr.String()))))
	}
	return strings.TrimSpace(string(out)), nil
}

// pull fetches a node image unless the engine has it, and returns its ID.
// kind would pull it too, but cannot be cancelled or kept offline.
func (e *engine) pull(ctx context.Context, image string, offline bool) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, pullTimeout)
	defer cancel()
	// podman takes no short name, and no tag beside a digest.
	if ref, err := name.ParseReference(image); err == nil && e.Program == "podman" && !strings.HasPrefix(image, "localhost/") {
		image = strings.TrimPrefix(ref.Name(), "index.")
	}
	inspect := []string{"image", "inspect", "--format", "{{.Id}}", image}
	if id, err := e.run(ctx, inspect...); err == nil {
		return id, nil
	}
	if offline {
		return "", fmt.Errorf("%s does not have the node image %s, and the run is offline: run `seatrial prepare` first", e.Program, image)
	}
	if _, err := e.run(ctx, "pull", image); err != nil {
		return "", err
	}
	return e.run(ctx, inspect...)
}

// clusterLabel is how kind marks the containers of a cluster.
const clusterLabel = "io.x-k8s.kind.cluster"

// removeNodes deletes a cluster's containers. Unlike kind's Delete it has a deadline, and locks no kubeconfig.
func (e *engine) removeNodes(cluster string) error {
	ctx, cancel := context.WithTimeoutCause(context.Background(), e.patience, fmt.Errorf("no answer within %s", e.patience))
	defer cancel()
	nodes, err := e.run(ctx, "ps", "--all", "--filter", "label="+clusterLabel+"="+cluster, "--format", "{{.Names}}")
	if err != nil || nodes == "" {
		return err
	}
	args := []string{"rm", "--force", "--volumes"}
	if e.Program == "podman" {
		args = append(args, "--time", "0") // it would give a node 10 s to stop
	}
	if _, err = e.run(ctx, append(args, strings.Fields(nodes)...)...); err != nil || e.Program != "podman" {
		return err
	}
	// There kind gives each node's /var a named volume, with the node's name as its label.
	for node := range strings.FieldsSeq(nodes) {
		volumes, err := e.run(ctx, "volume", "ls", "--filter", "label="+node, "--quiet")
		if err == nil && volumes != "" {
			_, err = e.run(ctx, append([]string{"volume", "rm", "--force"}, strings.Fields(volumes)...)...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lacksIPv6 reports whether kind's network is known to have no IPv6 subnet.
func (e *engine) lacksIPv6(ctx context.Context) bool {
	network, err := e.run(ctx, "network", "inspect", "kind")
	return err == nil && !strings.Contains(network, "::/")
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
