package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"sync/atomic"
)

// An auditLog hands the lines of the API server's audit log to whoever listens.
type auditLog struct {
	mu        sync.Mutex
	listeners map[*func([]byte)]bool
	cancel    context.CancelFunc
	// ended is outside mu, which is held during calls to listeners that have locks of their own.
	ended atomic.Pointer[error]
}

// Audit calls listen with each new line of the audit log, until stop is called. The line is valid only during the call.
func (c *Cluster) Audit(listen func(line []byte)) (stop func()) {
	log := &c.audit
	log.mu.Lock()
	defer log.mu.Unlock()
	if log.listeners == nil {
		log.listeners = map[*func([]byte)]bool{}
	}
	log.listeners[&listen] = true
	return func() {
		log.mu.Lock()
		defer log.mu.Unlock()
		delete(log.listeners, &listen)
	}
}

// AuditError says why the audit log can no longer be read, as when the node has died.
func (c *Cluster) AuditError() error {
	if err := c.audit.ended.Load(); err != nil {
		return *err
	}
	return nil
}

func (c *Cluster) followAudit(ctx context.Context) error {
	// Before 1.22 the file appears only with its first line.
	if err := within(ctx, proofTimeout, func(ctx context.Context) error {
		return until(ctx, func(ctx context.Context) error {
			_, err := c.run(ctx, c.nodes[0], "test", "-f", auditLogPath)
			return err
		})
	}); err != nil {
		return fmt.Errorf("the API server writes no audit log: %w", err)
	}
	log := &c.audit
	ctx, log.cancel = context.WithCancel(context.WithoutCancel(ctx))
	// kind's own commands keep all that they print in memory, which this one must not.
	tail := exec.CommandContext(ctx, c.engine.Program, "exec", c.nodes[0].String(), "tail", "--lines=0", "-F", auditLogPath)
	out, err := tail.StdoutPipe()
	if err != nil {
		return err
	}
	if err := tail.Start(); err != nil {
		return err
	}
	go func() {
		err := log.read(out)
		log.cancel()
		err = errors.Join(errors.New("the node's audit log has ended, so the node has probably died"), err, tail.Wait())
		log.ended.Store(&err)
	}()
	return nil
}

func (l *auditLog) read(from io.Reader) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, 4<<20)
	for lines.Scan() {
		l.mu.Lock()
		for listen := range l.listeners {
			(*listen)(lines.Bytes())
		}
		l.mu.Unlock()
	}
	return lines.Err()
}

func (l *auditLog) close() {
	if l.cancel != nil {
		l.cancel()
	}
}
