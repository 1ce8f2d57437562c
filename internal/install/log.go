package install

import (
	"io"
	"log"
	"runtime"
	"strings"
	"sync"
)

// muted counts the callers of MuteHelm that are not done.
var muted struct {
	sync.Mutex
	callers int
}

// MuteHelm keeps Helm's warnings out of the standard logger until restore is called. They quote values, at times before
// a redactor could know them, and the SDK has no other way to turn them off.
// See https://github.com/helm/helm/blob/v3.22.1/pkg/chartutil/coalesce.go
func MuteHelm() (restore func()) {
	muted.Lock()
	defer muted.Unlock()
	if muted.callers++; muted.callers == 1 {
		log.SetOutput(withoutHelm{log.Writer()})
	}
	return func() {
		muted.Lock()
		defer muted.Unlock()
		muted.callers--
		if filter, ok := log.Writer().(withoutHelm); ok && muted.callers == 0 {
			log.SetOutput(filter.Writer)
		}
	}
}

// withoutHelm drops what Helm logs, and passes on the rest, which may be that of a user's own test suite.
type withoutHelm struct{ io.Writer }

func (w withoutHelm) Write(line []byte) (int, error) {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	frame, more := frames.Next()
	for more && (strings.HasPrefix(frame.Function, "log.") || strings.HasPrefix(frame.Function, "log/")) {
		frame, more = frames.Next()
	}
	if strings.HasPrefix(frame.Function, "helm.sh/") {
		return len(line), nil
	}
	return w.Writer.Write(line)
}
