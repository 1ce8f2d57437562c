package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Host is the machine that runs the containers, as the engine describes it. It may be a virtual or a remote one.
type Host struct {
	// Version is the engine's, and Kernel the kernel's release.
	Version, Kernel string
	// Arch is the architecture as images name it, such as "arm64".
	Arch               string
	CgroupV2, Rootless bool
	// Delegated says whether containers get the cpu, memory and pids controllers of cgroups.
	Delegated bool
	CPUs      int
	// Memory is in bytes.
	Memory int64
	// Root is the folder of the engine's images and containers.
	Root string
}

// info holds the output of either engine's `info`.
type info struct {
	// Docker's fields.
	ServerVersion, KernelVersion, Architecture string
	CgroupVersion, CgroupDriver, DockerRootDir string
	SecurityOptions, ServerErrors              []string
	MemoryLimit, PidsLimit, CPUShares          bool
	NCPU                                       int
	MemTotal                                   int64

	// podman's fields.
	Host *struct {
		Arch, Kernel, CgroupVersion string
		CgroupControllers           []string
		CPUs                        int
		MemTotal                    int64
		Security                    struct{ Rootless bool }
	}
	Store   struct{ GraphRoot string }
	Version struct{ Version string }
}

func parseInfo(program, text string) (Host, error) {
	var i info
	switch err := json.Unmarshal([]byte(text), &i); {
	case err != nil:
		return Host{}, fmt.Errorf("%s info: %w", program, err)
	case len(i.ServerErrors) > 0:
		return Host{}, fmt.Errorf("%s info: %s", program, strings.Join(i.ServerErrors, "; "))
	case program == Podman && i.Host != nil:
		return i.podman(), nil
	case program == Docker && i.Host == nil && i.ServerVersion != "":
		return i.docker(), nil
	}
	return Host{}, fmt.Errorf("%s info describes no %[1]s server", program)
}

// Docker gives the architecture as uname does.
var imageArch = map[string]string{"x86_64": "amd64", "aarch64": "arm64"}

func (i info) docker() Host {
	return Host{
		Version: i.ServerVersion, Kernel: i.KernelVersion, Arch: cmp.Or(imageArch[i.Architecture], i.Architecture),
		CgroupV2:  i.CgroupVersion == "2",
		Rootless:  slices.Contains(i.SecurityOptions, "name=rootless"),
		Delegated: i.CgroupDriver != "none" && i.MemoryLimit && i.PidsLimit && i.CPUShares,
		CPUs:      i.NCPU, Memory: i.MemTotal, Root: i.DockerRootDir,
	}
}

func (i info) podman() Host {
	has := func(controller string) bool { return slices.Contains(i.Host.CgroupControllers, controller) }
	unreported := i.Host.CgroupControllers == nil // before podman 4
	return Host{
		Version: i.Version.Version, Kernel: i.Host.Kernel, Arch: i.Host.Arch,
		CgroupV2:  i.Host.CgroupVersion == "v2",
		Rootless:  i.Host.Security.Rootless,
		Delegated: unreported || has("cpu") && has("memory") && has("pids"),
		CPUs:      i.Host.CPUs, Memory: i.Host.MemTotal, Root: i.Store.GraphRoot,
	}
}
