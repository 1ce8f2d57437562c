package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/versions"
)

func TestRoomFollowsTheCPUThatAContainerGets(t *testing.T) {
	// No case expects over two cells, for which Linux's default of inotify instances is enough.
	for name, c := range map[string]struct {
		cpus, gib int
		run       string
		cells     int
	}{
		"a job's share of a large machine": {64, 256, "echo 88.10", 2},
		"a starved engine":                 {2, 16, "echo 3.00", 1},
		"a reading above the engine's":     {1, 16, "echo 101.20", 2},
		"little memory":                    {8, 4, "echo 600.00", 1},
		"no container starts":              {1, 16, "exit 125", 2},
	} {
		t.Run(name, func(t *testing.T) {
			fakeEngines(t, map[string]string{"docker": fmt.Sprintf(`case $1 in
info) echo '{"ServerVersion": "28", "NCPU": %d, "MemTotal": %d}' ;;
image) echo sha256:1 ;;
run) echo "$3" >"$TMPDIR/label"; %s ;;
ps) read -r label <"$TMPDIR/label"; [ "$4" = "label=$label" ] && echo spinner ;;
rm) echo "$4" >"$TMPDIR/removed" ;;
esac`, c.cpus, c.gib<<30, c.run)})
			pool, err := NewPool(t.Context(), Options{Offline: true})
			if err != nil {
				t.Fatal(err)
			}
			if cells := pool.Fit(t.Context(), versions.Release{Minor: 34}); cells != c.cells || cap(pool.booting) != 1 {
				t.Errorf("there is room for %d cells and %d boots, want %d and 1", cells, cap(pool.booting), c.cells)
			}
			removed, _ := os.ReadFile(filepath.Join(os.TempDir(), "removed"))
			if folders, _ := filepath.Glob(filepath.Join(os.TempDir(), "seatrial-*")); string(removed) != "spinner\n" || len(folders) > 0 {
				t.Errorf("the containers removed are %q, and the folders left %q", removed, folders)
			}
		})
	}
}

func TestSpinPrintsOnlyAPercentage(t *testing.T) {
	if _, err := exec.LookPath("timeout"); err != nil {
		t.Skip("the script runs in a node image, which has timeout")
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-c", spin, "spin", "2")
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	out, err := cmd.Output()
	if percent, bad := strconv.ParseFloat(strings.TrimSpace(string(out)), 64); err != nil || bad != nil || percent <= 0 {
		t.Errorf("it printed %q: %v", out, err)
	}
}
