package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/engine"
)

// A process runs a program through a wrapper script, which kills it once Seatrial closes a pipe. So the program ends
// at once when it is told to, and also when Seatrial is killed. The script is started in a process group of its own.
type process struct {
	program, script string

	mu   sync.Mutex
	pipe *os.File
}

// Before 3.5, etcd starts on arm64 only if ETCD_UNSUPPORTED_ARCH says so.
const wrapperScript = `#!/bin/sh
[ "$1" != --help ] || exec %[1]s --help
export ETCD_UNSUPPORTED_ARCH=%[2]s
exec 3<"$0.pipe" >"$0.log" 2>&1
{ trap '' TERM; read -r _ <&3; kill -s KILL -- -$$; } &
exec %[1]s "$@" 3<&-
`

// launch runs start, which need not heed a context, and adds the end of the program's log to its error.
func (p *process) launch(ctx context.Context, start func() error) error {
	if err := p.writeWrapper(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, p.kill)()
	if err := start(); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: %s", err, p.logTail()))
	}
	return ctx.Err()
}

func (p *process) writeWrapper() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// A child that is forked while the script is open for writing would keep it from being run.
	syscall.ForkLock.RLock()
	err = os.WriteFile(p.script, fmt.Appendf(nil, wrapperScript, shellescape.Quote(p.program), runtime.GOARCH), 0o700)
	syscall.ForkLock.RUnlock()
	if err := errors.Join(err, syscall.Mkfifo(p.script+".pipe", 0o600)); err != nil {
		return err
	}
	p.pipe, err = os.OpenFile(p.script+".pipe", os.O_RDWR, 0)
	return err
}

func (p *process) kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pipe != nil {
		// The name goes first, so that a script that has yet to open the pipe fails instead of waiting.
		_, _ = os.Remove(p.pipe.Name()), p.pipe.Close()
		p.pipe = nil
	}
}

func (p *process) logTail() string {
	log, _ := os.ReadFile(p.script + ".log") // one that never started has none
	return engine.LastLines(string(log))
}
