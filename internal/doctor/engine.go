package doctor

import (
	"errors"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/versions"
)

// leastMemory is what a run sets aside for the host and one cluster.
const leastMemory = 3 * gib

// engine checks all that the container engine tells of its host, or reports err.
func engine(host cluster.Host, err error) []check {
	if err != nil {
		return []check{
			{problem, "engine", err.Error(), "make 'docker info' or 'podman info' work as this user"},
			{status: unknown, topic: "versions", found: "none without an engine, but for --provider existing, and --provider api with --api-binaries"},
		}
	}
	name, cgroup := host.Program+" "+host.Version, "v1"
	if host.Rootless {
		name += ", rootless"
	}
	if host.CgroupV2 {
		cgroup = "v2"
	}
	room := check{status: fine, topic: "memory", found: fmt.Sprintf("%s, and %d CPUs", size(host.Memory), host.CPUs)}
	if host.Memory < leastMemory {
		room.status, room.fix = warning, "give the engine or its virtual machine 4 GiB, and 2 more for each further cell at once"
	}
	checks := []check{{status: fine, topic: "engine", found: name}, {status: fine, topic: "cgroups", found: cgroup}}
	return append(append(checks, releases(host)...), room, disk("the engine", host.Root))
}

// releases lists the versions that can run, and then the others, by their obstacle.
func releases(host cluster.Host) []check {
	var able versions.Set
	var obstacles []string
	unable := map[string]versions.Set{}
	for _, release := range versions.All() {
		err := host.Supports(release)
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
		checks, severity = []check{{status: fine, topic: "versions", found: able.String() + " can run"}}, warning
	}
	for _, obstacle := range obstacles {
		why, fix, _ := strings.Cut(obstacle, "; ")
		checks = append(checks, check{severity, "versions", unable[obstacle].String() + " cannot run: " + why, fix})
	}
	return checks
}
