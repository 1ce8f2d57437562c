package kind

import (
	"fmt"
	"testing"
	"time"
)

func TestAContainersOwnSocketsAreRead(t *testing.T) {
	const rest = " 0A 00000000:00000000 00:00000000 00000000 65532 0 "
	got, readable := parseProcesses(`ticks 150
open /dev/null
open socket:[11]
ticks 50
open socket:[12]
open socket:[13]
tcp    0: 0100007F:1F90 00000000:0000` + rest + `11 1
tcp    1: 00000000:2382 00000000:0000` + rest + `99 1
tcp    0: 00000000000000000000000000000000:24E3 00000000000000000000000000000000:0000` + rest + `12 1
tcp    1: 00000000000000000000000001000000:0050 00000000000000000000000000000000:0000` + rest + `13 1
`)
	if want := "[127.0.0.1:8080 [::]:9443 [::1]:80]"; fmt.Sprint(got.Sockets) != want || got.CPU != 2*time.Second || !readable {
		t.Errorf("got %v, want 2s and %s", got, want)
	}
	if _, readable := parseProcesses("ticks 3\n"); readable {
		t.Error("a container whose files cannot be read must not pass for one that listens on nothing")
	}
}
