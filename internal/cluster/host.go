package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/versions"
)

// ErrUnsupported marks a cluster that this host cannot run.
var ErrUnsupported = errors.New("cannot run on this host")

// A Host is the machine that runs the nodes, as the container engine sees it.
type Host struct {
	// Program is "docker" or "podman".
	Program, Version   string
	CgroupV2, Rootless bool
	CPUs               int
	// Memory is in bytes, and Root is the folder of the engine's images and containers.
	Memory int64
	Root   string
}

// Inspect asks the container engine about its host.
func Inspect(ctx context.Context) (Host, error) {
	e, err := findEngine(ctx)
	if err != nil {
		return Host{}, err
	}
	return e.Host, nil
}

// describe reads the output of `info`.
func (h *Host) describe(text string) error {
	var info struct {
		// Docker's fields.
		ServerVersion, CgroupVersion, DockerRootDir string
		SecurityOptions, ServerErrors               []string
		NCPU                                        int
		MemTotal                                    int64
		// podman's.
		Host *struct {
			CgroupVersion string
			CPUs          int
			MemTotal      int64
			Security      struct{ Rootless bool }
		}
		Store   struct{ GraphRoot string }
		Version struct{ Version string }
	}
	switch err := json.Unmarshal([]byte(text), &info); {
	case err != nil:
		return fmt.Errorf("%s info: %w", h.Program, err)
	case len(info.ServerErrors) > 0:
		return fmt.Errorf("%s info: %s", h.Program, strings.Join(info.ServerErrors, "; "))
	case (info.Host != nil) != (h.Program == "podman") || info.Host == nil && info.ServerVersion == "":
		return fmt.Errorf("%s info describes no %[1]s server", h.Program)
	case info.Host != nil:
		*h = Host{h.Program, info.Version.Version, info.Host.CgroupVersion == "v2", info.Host.Security.Rootless, info.Host.CPUs, info.Host.MemTotal, info.Store.GraphRoot}
	default:
		*h = Host{h.Program, info.ServerVersion, info.CgroupVersion == "2", slices.Contains(info.SecurityOptions, "name=rootless"), info.NCPU, info.MemTotal, info.DockerRootDir}
	}
	return nil
}

// Supports says why a release cannot run on the host, and the ways out.
func (h Host) Supports(release versions.Release) error {
	switch {
	case release.NeedsCgroupV1 && h.CgroupV2:
		return fmt.Errorf("%w: the kubelet of %s needs cgroup v1, and %s has cgroup v2; use --newer-kubelet, --provider api, or a virtual machine booted with systemd.unified_cgroup_hierarchy=0",
			ErrUnsupported, release, h.Program)
	case h.Rootless && !h.CgroupV2:
		return fmt.Errorf("%w: a rootless engine needs cgroup v2; use --provider api, or run %s as root", ErrUnsupported, h.Program)
	case h.Rootless && release.NeedsRoot:
		return fmt.Errorf("%w: the kubelet of %s does not run on a rootless engine; use --provider api, or run %s as root", ErrUnsupported, release, h.Program)
	}
	return nil
}
