//go:build e2e

package faults

import (
	"os/exec"
	"strings"
	"testing"
)

// The tmpfs is in a mount namespace of the script's own, so it needs no root and goes with the script.
const onASmallDisk = `mount -t tmpfs -o size=64k none "$SEATRIAL_OUT"
echo '{"schemaVersion": 1, "seatrial": "earlier"}' >"$SEATRIAL_OUT/report.json"
echo mine >"$SEATRIAL_OUT/notes.txt"
cat /dev/zero >"$SEATRIAL_OUT/filler"
"$@"
echo "status $?, and then:" $(cd "$SEATRIAL_OUT" && find . -maxdepth 1 -type f | sort && grep -o earlier report.json.old && cat notes.txt)`

func TestAFullDiskIsAnErrorAndLosesNoFile(t *testing.T) {
	t.Parallel()
	p := sample(t, "--scenario", "install", "--provider", "api")
	unshare, err := exec.LookPath("unshare")
	must(t, err)
	p.cmd.Path, p.cmd.Args = unshare, append([]string{"unshare", "--map-root-user", "--mount", "sh", "-c", onASmallDisk, "sh"}, p.cmd.Args...)
	p.start().wait()
	for _, want := range []string{"ERROR sample", "no space left on device", "status 3, and then: ./filler ./notes.txt ./report.json.old earlier mine\n"} {
		if !strings.Contains(p.printed.String(), want) {
			t.Errorf("it did not print %q", want)
		}
	}
}
