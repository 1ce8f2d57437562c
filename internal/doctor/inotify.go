package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/versions"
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

// nodeImages names the node image of each release, the newest first.
func (o Options) nodeImages() (images []string) {
	for _, release := range slices.Backward(versions.All()) {
		images = append(images, cluster.Options{NodeImage: o.NodeImage}.Image(release))
	}
	return images
}

// limitReader returns a function that reads a file below /proc/sys as the engine's kernel has it.
// If that is not this process's kernel, it takes a container of one of the images, and pulls none.
func limitReader(ctx context.Context, e engine.Engine, images []string) func(path string) (string, error) {
	readHere := func(path string) (string, error) {
		text, err := os.ReadFile(path)
		return strings.TrimSpace(string(text)), err
	}
	if kernel, err := readHere("/proc/sys/kernel/osrelease"); err == nil && kernel == e.Kernel {
		return readHere
	}
	return func(path string) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		for _, image := range images {
			if id, err := e.ImageID(ctx, image); err == nil {
				return e.Output(ctx, "run", "--rm", "--network", "none", "--entrypoint", "cat", id, path)
			}
		}
		return "", errors.New("the engine is on another machine or a virtual one, and has no node image yet")
	}
}

// inotify checks the kernel's limits.
func inotify(read func(path string) (string, error)) (checks []check) {
	for _, limit := range inotifyLimits {
		var value int
		text, err := read("/proc/sys/fs/inotify/" + limit.name)
		if err == nil {
			_, err = fmt.Sscan(text, &value)
		}
		if err != nil {
			return []check{{status: unknown, topic: "inotify", found: "the limits cannot be read: " + err.Error()}}
		}
		c := check{status: fine, topic: "inotify", found: fmt.Sprintf("%s is %d", limit.name, value)}
		if value < limit.wanted {
			c.status = warning
			c.found = c.found + ": " + limit.effect
			c.fix = fmt.Sprintf("on the engine's host: sudo sysctl fs.inotify.%s=%d", limit.name, limit.wanted)
		}
		checks = append(checks, c)
	}
	return checks
}
