package cluster

import (
	"errors"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/versions"
)

func TestWhatAHostSupports(t *testing.T) {
	for name, c := range map[string]struct{ program, info, want string }{
		"Docker on cgroup v1": {"docker", `{"ServerVersion": "20.10.24", "CgroupVersion": "1"}`, "1.15"},
		"Docker on cgroup v2": {"docker", `{"ServerVersion": "28.2.2", "CgroupVersion": "2"}`, "1.19"},
		"rootless Docker":     {"docker", `{"ServerVersion": "28.2.2", "CgroupVersion": "2", "SecurityOptions": ["name=seccomp", "name=rootless"]}`, "1.22"},
		"rootless podman":     {"podman", `{"host": {"cgroupVersion": "v2", "security": {"rootless": true}}}`, "1.22"},
		"that on cgroup v1":   {"podman", `{"host": {"cgroupVersion": "v1", "security": {"rootless": true}}}`, ""},
	} {
		host, oldest := Host{Program: c.program}, ""
		if err := host.describe(c.info); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, release := range versions.All() {
			switch err := host.Supports(release); {
			case err == nil && oldest == "":
				oldest = release.String()
			case err != nil && (oldest != "" || !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), "--provider api")):
				t.Errorf("%s, %s: %v", name, release, err)
			}
		}
		if oldest != c.want {
			t.Errorf("%s runs from %q, want %q", name, oldest, c.want)
		}
	}
}

// Its `docker` command would have kind take Docker's path on podman.
func TestPodmanIsNotTakenForDocker(t *testing.T) {
	host := Host{Program: "docker"}
	if err := host.describe(`{"host": {"cgroupVersion": "v2"}}`); err == nil {
		t.Errorf("got %+v", host)
	}
}
