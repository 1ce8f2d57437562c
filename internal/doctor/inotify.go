package doctor

import (
	"fmt"
	"os"
	"path/filepath"
)

// inotifyLimits are enough for ten clusters at once.
var inotifyLimits = []struct {
	name   string
	wanted int
	effect string
}{
	{"max_user_instances", 512, "a cluster takes about 50, so fewer run at once"},
	{"max_user_watches", 524288, "with several clusters, pods may fail with \"too many open files\""},
}

// inotify checks the kernel's limits in dir.
func inotify(dir string) (checks []check) {
	for _, limit := range inotifyLimits {
		var value int
		text, err := os.ReadFile(filepath.Join(dir, limit.name))
		if err == nil {
			_, err = fmt.Sscan(string(text), &value)
		}
		if err != nil {
			return []check{{status: unknown, topic: "inotify", found: "the limits cannot be read from here, as when the engine is in a virtual machine"}}
		}
		c := check{status: fine, topic: "inotify", found: fmt.Sprintf("%s is %d", limit.name, value)}
		if value < limit.wanted {
			c.status, c.found = warning, c.found+": "+limit.effect
			c.fix = fmt.Sprintf("sudo sysctl fs.inotify.%s=%d", limit.name, limit.wanted)
		}
		checks = append(checks, c)
	}
	return checks
}
