package install

import (
	"cmp"
	"io"
	"log"
	"runtime"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"
	kube3 "helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v4/pkg/chart/common"
	kube4 "helm.sh/helm/v4/pkg/kube"
)

// borrowers counts the callers of BorrowHelm that are not done.
var borrowers struct {
	sync.Mutex
	count int
}

// swapped has, for each of the SDKs' variables, the value that is not in force. At first it is that of the Helm program.
// The SDK would write under the name of the running program, and has its version without the patch number.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/kube/client.go
var swapped = func() map[*string]string {
	three := &chartutil.DefaultCapabilities.HelmVersion.Version
	four := &common.DefaultCapabilities.HelmVersion.Version
	return map[*string]string{
		&kube3.ManagedFieldsManager: "helm",
		&kube4.ManagedFieldsManager: "helm",
		three:                       cmp.Or(ModuleVersion("helm.sh/helm/v3"), *three+".0"), // a test program does not know its modules
		four:                        cmp.Or(ModuleVersion("helm.sh/helm/v4"), *four+".0"),
	}
}()

// BorrowHelm makes the settings that Helm's SDKs have only for the whole process, until giveBack is called.
//
// It also keeps Helm's warnings out of the standard logger. They quote values, at times before a redactor could know them,
// and the SDK has no other way to turn them off. See https://github.com/helm/helm/blob/v3.22.1/pkg/chartutil/coalesce.go
func BorrowHelm() (giveBack func()) {
	borrowers.Lock()
	defer borrowers.Unlock()
	if borrowers.count++; borrowers.count == 1 {
		swapSettings()
		log.SetOutput(withoutHelm{log.Writer()})
	}
	return func() {
		borrowers.Lock()
		defer borrowers.Unlock()
		if borrowers.count--; borrowers.count > 0 {
			return
		}
		swapSettings()
		if filter, ok := log.Writer().(withoutHelm); ok {
			log.SetOutput(filter.Writer)
		}
	}
}

func swapSettings() {
	for variable, value := range swapped {
		swapped[variable] = *variable
		*variable = value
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
