package cluster

import (
	"bufio"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/seatrial/seatrial/internal/rescue"
)

// maxLine bounds a line of the API server's audit log or metrics.
const maxLine = 4 << 20

// An AuditLog hands the lines of the API server's audit log to its listeners. The zero value is ready for use.
type AuditLog struct {
	mu        sync.Mutex
	listeners map[*func([]byte)]bool
	// ended is not guarded by mu, which is held during calls to listeners that have locks of their own.
	ended atomic.Pointer[error]
}

// Audit calls listen with each new line of the audit log, until stop is called. The line is valid only during the call.
func (l *AuditLog) Audit(listen func(line []byte)) (stop func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.listeners == nil {
		l.listeners = map[*func([]byte)]bool{}
	}
	l.listeners[&listen] = true
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.listeners, &listen)
	}
}

// AuditError says why the audit log can no longer be read, as when the node has died.
func (l *AuditLog) AuditError() error {
	if err := l.ended.Load(); err != nil {
		return *err
	}
	return nil
}

// FollowAudit hands out the lines of log. It returns when log ends, which AuditError then reports.
func (l *AuditLog) FollowAudit(log io.Reader) {
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, maxLine)
	err := rescue.Do(func() error {
		for lines.Scan() {
			l.publish(lines.Bytes())
		}
		return errors.Join(errors.New("the node's audit log has ended, so the node has probably died"), lines.Err())
	})
	l.ended.Store(&err)
}

func (l *AuditLog) publish(line []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for listen := range l.listeners {
		(*listen)(line)
	}
}
