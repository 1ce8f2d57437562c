package install

import (
	"io"
	"log"
	"runtime"
	"strings"
)

// Helm writes its warnings to the standard logger, past the redactor, and some of them hold values.
func init() { log.SetOutput(withoutHelm{log.Writer()}) }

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
