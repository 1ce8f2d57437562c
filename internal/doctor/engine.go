package doctor

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/kind"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/versions"
)

// leastMemory is what a run sets aside for the host and one cluster.
const leastMemory = 3 * gib

// noEngine is all that can be said where no engine answers.
func noEngine(err error) []check {
	return []check{
		{problem, "engine", err.Error(), "make 'docker info' or 'podman info' work as this user"},
		{unknown, "versions", "none without an engine, but for --provider existing, and --provider api with --api-binaries", ""},
	}
}

// host checks all that the container engine tells of its host.
func host(e engine.Engine) []check {
	room := check{status: fine, topic: "memory", found: fmt.Sprintf("%s, and %d CPUs", size(e.Memory), e.CPUs)}
	if e.Memory < leastMemory {
		room.status = warning
		room.fix = "give the engine or its virtual machine 4 GiB, and 2 more for each further cell at once"
	}
	return slices.Concat([]check{program(e), cgroups(e)}, releases(e), []check{room, disk("the engine", e.Root)})
}

func program(e engine.Engine) check {
	name := e.Program + " " + e.Version
	if e.Rootless {
		name += ", rootless"
	}
	platform := os.Getenv("DOCKER_DEFAULT_PLATFORM")
	foreign := strings.Contains(platform, "/") && e.Arch != "" && !slices.Contains(strings.Split(platform, "/"), e.Arch)
	if foreign && e.Program == engine.Docker {
		found := fmt.Sprintf("%s runs on %s, but DOCKER_DEFAULT_PLATFORM is %s, and a node does not boot under emulation", name, e.Arch, platform)
		return check{problem, "engine", found, "unset DOCKER_DEFAULT_PLATFORM, and remove the node images that were pulled with it"}
	}
	return check{status: fine, topic: "engine", found: name}
}

func cgroups(e engine.Engine) check {
	switch {
	case !e.CgroupV2:
		return check{status: fine, topic: "cgroups", found: "v1"}
	case e.Rootless && !e.Delegated:
		return check{
			problem, "cgroups", "v2, but the cpu, memory and pids controllers are not all delegated to this user",
			"set Delegate=yes in /etc/systemd/system/user@.service.d/delegate.conf: https://kind.sigs.k8s.io/docs/user/rootless/",
		}
	}
	return check{status: fine, topic: "cgroups", found: "v2"}
}

// releases lists the versions that can run, and then the others, by their obstacle.
func releases(e engine.Engine) []check {
	var able versions.Set
	var obstacles []string
	unable := map[string]versions.Set{}
	for _, release := range versions.All() {
		err := kind.Supports(e, release)
		if !errors.Is(err, cluster.ErrUnsupported) {
			able = append(able, release)
			continue
		}
		why := strings.TrimPrefix(err.Error(), cluster.ErrUnsupported.Error()+": ")
		why = strings.ReplaceAll(why, release.String(), "each")
		if unable[why] = append(unable[why], release); len(unable[why]) == 1 {
			obstacles = append(obstacles, why)
		}
	}
	var checks []check
	severity := problem
	if able != nil {
		checks = []check{{status: fine, topic: "versions", found: able.String() + " can run"}}
		severity = warning
	}
	for _, obstacle := range obstacles {
		why, fix, _ := strings.Cut(obstacle, "; ")
		checks = append(checks, check{severity, "versions", unable[obstacle].String() + " cannot run: " + why, fix})
	}
	return checks
}
