package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/kind"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/lists"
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
	obstacle := func(release versions.Kubernetes) string {
		err := kind.Supports(e, release)
		if !errors.Is(err, cluster.ErrUnsupported) {
			return ""
		}
		return strings.ReplaceAll(strings.TrimPrefix(err.Error(), cluster.ErrUnsupported.Error()+": "), release.String(), "each")
	}
	able := versions.Set(lists.Filter(versions.All(), func(release versions.Kubernetes) bool { return obstacle(release) == "" }))
	var checks []check
	severity := problem
	if able != nil {
		checks = []check{{status: fine, topic: "versions", found: able.String() + " can run"}}
		severity = warning
	}
	for _, unable := range lists.GroupBy(lists.Without(versions.All(), able), obstacle) {
		why, fix, _ := strings.Cut(obstacle(unable[0]), "; ")
		checks = append(checks, check{severity, "versions", versions.Set(unable).String() + " cannot run: " + why, fix})
	}
	return checks
}

// disk checks the room that user has in dir.
func disk(user, dir string) check {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(dir, &stat); err != nil {
		return check{status: unknown, topic: "disk", found: fmt.Sprintf("%s uses %s, which cannot be seen from here", user, dir)}
	}
	return free(user, dir, int64(stat.Bavail*uint64(stat.Bsize)))
}

func free(user, dir string, bytes int64) check {
	c := check{warning, "disk", fmt.Sprintf("%s free for %s in %s", size(bytes), user, dir),
		"make room: each Kubernetes version takes about 1 GiB, besides the add-on's images; 'seatrial clean' removes kept clusters"}
	switch {
	case bytes < gib:
		c.status = problem
	case bytes >= 10*gib:
		c.status = fine
		c.fix = ""
	}
	return c
}

// cache checks the folder of the cache, or the one in which a run would make it.
func cache(dir string) check {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return cache(filepath.Dir(dir))
	}
	const writeAndSearch = 3
	if err := syscall.Access(dir+"/", writeAndSearch); err != nil {
		found := fmt.Sprintf("the cache cannot be written in %s: %v", dir, err)
		return check{problem, "disk", found, "set SEATRIAL_CACHE to a folder of your own"}
	}
	return disk("the cache", dir)
}
