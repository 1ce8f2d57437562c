package api

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func TestAProgramIsToldItsArchitectureAndQuotedWhenItFails(t *testing.T) {
	dir := t.TempDir()
	p := &process{program: filepath.Join(dir, "my etcd"), script: filepath.Join(dir, "wrapper")}
	if err := os.WriteFile(p.program, []byte("#!/bin/sh\necho \"arch=$ETCD_UNSUPPORTED_ARCH\"; exit 1"), 0o700); err != nil {
		t.Fatal(err)
	}
	defer p.kill()
	cmd := exec.CommandContext(t.Context(), p.script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // as envtest does
	if err := p.launch(t.Context(), cmd.Run); err == nil || !strings.HasSuffix(err.Error(), "arch="+runtime.GOARCH) {
		t.Errorf("the error is %v", err)
	}
}
