package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyTheClustersOwnContainersAreRemoved(t *testing.T) {
	fakeEngines(t, map[string]string{"docker": `case $* in
info*) echo '{"ServerVersion": "28"}' ;;
ps*"--filter label=io.x-k8s.kind.cluster=ours "*) echo ours-control-plane ;;
ps*) echo ours-control-plane theirs ;;
*) echo "$@" >>"$TMPDIR/calls" ;;
esac`})
	e, err := findEngine(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if err := e.removeNodes("ours"); err != nil {
		t.Fatal(err)
	}
	if calls, _ := os.ReadFile(filepath.Join(os.TempDir(), "calls")); string(calls) != "rm --force --volumes ours-control-plane\n" {
		t.Errorf("the engine was told: %s", calls)
	}
}

func TestTeardownGivesUpOnAnEngineThatHangs(t *testing.T) {
	fakeEngines(t, map[string]string{"docker": `[ "$1" = info ] || exec /bin/sleep 30; echo '{"ServerVersion": "28"}'`})
	e, err := findEngine(t.Context())
	if err != nil || e.patience != removeTimeout {
		t.Fatalf("got %+v, %v", e, err)
	}
	e.patience /= 1000
	if err := e.removeNodes("ours"); err == nil || !strings.Contains(err.Error(), "docker ps: no answer within 120ms") {
		t.Errorf("the error is %v", err)
	}
}
