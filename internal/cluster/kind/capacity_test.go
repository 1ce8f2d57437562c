package kind

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/versions"
)

func TestCapacityFollowsWhatAContainerGets(t *testing.T) {
	const unlimited = "echo 9223372036854775807 "
	for name, c := range map[string]struct {
		cpus, gib    int
		run          string
		cells, boots int
	}{
		"two cores":               {2, 16, unlimited + "8192 true", 6, 2},
		"a large machine":         {64, 256, unlimited + "8192 true", 16, 6},
		"few inotify instances":   {64, 256, unlimited + "128 true", 2, 6},
		"little memory":           {2, 2, unlimited + "8192 true", 1, 2},
		"a job's limit of memory": {64, 256, "echo 7516192768 8192 true", 6, 6},
		"no pressure is told":     {4, 16, unlimited + "8192 false", 6, 2},
		"no container starts":     {2, 16, "exit 125", 3, 1},
	} {
		t.Run(name, func(t *testing.T) {
			d := fakeDocker(t, `case $1 in
image) echo sha256:1 ;;
run) echo "$3" >"$TMPDIR/label"; `+c.run+` ;;
ps) read -r label <"$TMPDIR/label"; [ "$4" = "label=$label" ] && echo gauge ;;
rm) echo "$4" >"$TMPDIR/removed" ;;
esac`)
			d.engine.CPUs, d.engine.Memory = c.cpus, int64(c.gib)<<30
			if cells, boots := d.Capacity(t.Context(), versions.Kubernetes{Minor: 34}); cells != c.cells || boots != c.boots {
				t.Errorf("there is room for %d cells and %d boots, want %d and %d", cells, boots, c.cells, c.boots)
			}
			err := d.Close()
			if folders, _ := filepath.Glob(filepath.Join(os.TempDir(), "seatrial-*")); err != nil || written("removed") != "gauge\n" || len(folders) > 0 {
				t.Errorf("the containers removed are %q, and the folders left %q: %v", written("removed"), folders, err)
			}
		})
	}
}

func TestTheGaugeScriptPrintsItsLimitsAndAReadingAndEndsWithItsInput(t *testing.T) {
	needs(t, "bash")
	out, err := exec.CommandContext(t.Context(), "bash", "-c", gaugeScript).Output()
	var got limits
	var r reading
	_, bad := fmt.Fscan(bytes.NewReader(out), &got.memory, &got.inotify, &got.tellsPressure, &r.seconds, &r.waited, &r.freeKiB)
	if err != nil || bad != nil || got.inotify <= 0 || got.memory <= 0 || r.freeKiB <= 0 || got.tellsPressure != (r.waited > 0) {
		t.Errorf("it printed %q: %v", out, err)
	}
}

func TestTheLoadIsThatOfTheLastSecondsWithinTheLimitOfMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gauge
		lines, script := io.Pipe()
		go g.follow(lines, 4<<20)
		// The cores are full in the first second, and half so in the next four. 1 MiB of memory is taken.
		fmt.Fprint(script, "0 0 9216\n1 1000000 9216\n2 1500000 9216\n3 2000000 9216\n4 2500000 9216\n5 3000000 8192\n")
		synctest.Wait()
		if load, known := g.Load(); !known || load != (cluster.Load{Pressure: 0.5, FreeMemory: 3 << 20}) {
			t.Errorf("the load is %+v", load)
		}
		script.Close()
		synctest.Wait()
		if _, known := g.Load(); known {
			t.Error("a gauge that has ended still gives a load")
		}
	})
}
