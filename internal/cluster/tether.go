package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"al.essio.dev/pkg/shellescape"
)

// A tether is a script that runs a program for only as long as this process holds a pipe open. So the program ends at
// once when it is told to, and also when Seatrial is killed. envtest starts it in a process group of its own.
type tether struct {
	program, script string

	mu   sync.Mutex
	pipe *os.File
}

const tetherScript = `#!/bin/sh
[ "$1" != --help ] || exec %[1]s --help
exec 3<"$0.pipe" >"$0.log" 2>&1
{ trap '' TERM; read -r _ <&3; kill -s KILL -- -$$; } &
exec %[1]s "$@" 3<&-
`

// launch runs one of envtest's Start methods, which take no context, and adds the program's last words to its error.
func (t *tether) launch(ctx context.Context, start func() error) error {
	if err := t.tie(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, t.cut)()
	if err := start(); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: %s", err, t.lastWords()))
	}
	return ctx.Err()
}

func (t *tether) tie() (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A child that is forked while the script is open for writing would keep it from being run.
	syscall.ForkLock.RLock()
	err = os.WriteFile(t.script, fmt.Appendf(nil, tetherScript, shellescape.Quote(t.program)), 0o700)
	syscall.ForkLock.RUnlock()
	if err := errors.Join(err, syscall.Mkfifo(t.script+".pipe", 0o600)); err != nil {
		return err
	}
	t.pipe, err = os.OpenFile(t.script+".pipe", os.O_RDWR, 0)
	return err
}

func (t *tether) cut() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pipe != nil {
		// The name goes first, so that a script that has yet to open the pipe fails instead of waiting.
		_, _ = os.Remove(t.pipe.Name()), t.pipe.Close()
		t.pipe = nil
	}
}

func (t *tether) lastWords() string {
	log, _ := os.ReadFile(t.script + ".log") // one that never started has none
	return lastLines(string(log))
}
