package engine

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/engine/enginetest"
)

func TestPodmanIsUsedWhereDockerDoesNotAnswer(t *testing.T) {
	const podman = `echo '{"host": {"cgroupVersion": "v2"}}'`
	for name, docker := range map[string]string{"no daemon": `echo '{"ServerErrors": ["no daemon"]}'`, "podman under its name": podman} {
		t.Run(name, func(t *testing.T) {
			enginetest.Install(t, map[string]string{Docker: docker, Podman: podman})
			if e, err := Find(t.Context()); err != nil || e.Program != Podman || !e.CgroupV2 {
				t.Errorf("got %+v, %v", e, err)
			}
		})
	}
}

func TestNoEngine(t *testing.T) {
	enginetest.Install(t, map[string]string{Docker: "echo no daemon >&2; exit 1"})
	if _, err := Find(t.Context()); err == nil || !strings.Contains(err.Error(), "no daemon") {
		t.Errorf("the error is %v", err)
	}
}

func TestParseInfo(t *testing.T) {
	for _, c := range []struct {
		program, info string
		want          Host
	}{
		{
			Docker, `{"ServerVersion": "28", "Architecture": "aarch64", "CgroupVersion": "1", "NCPU": 2, "MemTotal": 8,
				"MemoryLimit": true, "PidsLimit": true, "CPUShares": true}`,
			Host{Version: "28", Arch: "arm64", Delegated: true, CPUs: 2, Memory: 8},
		},
		{
			Docker, `{"ServerVersion": "28", "CgroupVersion": "2", "SecurityOptions": ["name=rootless"], "MemoryLimit": true}`,
			Host{Version: "28", CgroupV2: true, Rootless: true},
		},
		{
			Podman, `{"host": {"arch": "amd64", "cgroupVersion": "v2", "cgroupControllers": ["memory", "pids"], "security": {"rootless": true}}}`,
			Host{Arch: "amd64", CgroupV2: true, Rootless: true},
		},
		{Podman, `{"host": {"cgroupControllers": ["cpu", "memory", "pids"]}}`, Host{Delegated: true}},
	} {
		if got, err := parseInfo(c.program, c.info); err != nil || got != c.want {
			t.Errorf("%s gives %+v, %v", c.info, got, err)
		}
	}
}

func TestACommandThatIsCutOffSaysWhy(t *testing.T) {
	enginetest.Install(t, map[string]string{Docker: "exec sleep 30"})
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := (Engine{Program: Docker}).Output(ctx, "ps"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the error is %v", err)
	}
}

func TestSaveTellsAnAbsentImageFromAFailure(t *testing.T) {
	enginetest.Install(t, map[string]string{Docker: `echo "$2" >&2; exit 1`})
	for said, absent := range map[string]bool{"No such image": true, "image not known": true, "no space left": false} {
		if err := (Engine{Program: Docker}).Save(t.Context(), said, io.Discard); err == nil || errors.Is(err, ErrNoImage) != absent {
			t.Errorf("%q gives %v", said, err)
		}
	}
}
