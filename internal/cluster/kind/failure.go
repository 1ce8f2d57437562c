package kind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/engine"
)

// hostFaults are the known reasons for which no node boots on a host, by their signs in an error or a node's log.
var hostFaults = []struct {
	sign  *regexp.Regexp
	cause string
}{
	{
		regexp.MustCompile(`(?i)inotify.*(too many open files|no space left)|allocate manager object: too many open files`),
		"the engine's host is out of inotify instances or watches: raise fs.inotify.max_user_instances and max_user_watches there",
	},
	{
		regexp.MustCompile(`controller needs to be delegated|Delegate=yes`),
		"the rootless engine lacks cgroup controllers: set Delegate=yes for user@.service",
	},
	{
		regexp.MustCompile(`(?i)exec format error|rosetta error|qemu: uncaught`),
		"the node image is for another architecture than the engine's: unset DOCKER_DEFAULT_PLATFORM, and pull it again",
	},
	{regexp.MustCompile(`(?i)no space left on device`), "the engine's disk is full"},
	{
		regexp.MustCompile(`Failed to (mount cgroup|mount API filesystems|create /init.scope control group)`),
		"systemd cannot set up cgroups in the node: the engine must be able to run privileged containers",
	},
}

// explain saves the logs of a boot that has failed, and names the cause if it is a known one.
func (i *instance) explain(ctx context.Context, failure error) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if needsIPv6 := i.Shape.IPFamily != "" && i.Shape.IPFamily != "ipv4"; needsIPv6 && i.lacksIPv6(ctx) {
		return retry.Permanent(fmt.Errorf("%w: %s gives kind's network no IPv6", cluster.ErrUnsupported, i.engine.Program))
	}
	console, journal := i.logs(ctx)
	if console != "" {
		// Without a journal, the node did not get as far as systemd, and kind says only that it waited in vain.
		if journal == "" {
			failure = fmt.Errorf("%w\nthe node's log ends with:\n%s", failure, engine.LastLines(console))
		}
		failure = errors.Join(failure, i.saveLog(console+journal))
	}
	for _, fault := range hostFaults {
		if fault.sign.MatchString(failure.Error() + console + journal) {
			return retry.Permanent(fmt.Errorf("%s: %w", fault.cause, failure))
		}
	}
	return failure
}

// lacksIPv6 reports whether kind's network is known to have no IPv6 subnet.
func (i *instance) lacksIPv6(ctx context.Context) bool {
	network, err := i.engine.Output(ctx, "network", "inspect", "kind")
	return err == nil && !strings.Contains(network, "::/")
}

// logs returns as much as can be had of each node's console and journal.
func (i *instance) logs(ctx context.Context) (console, journal string) {
	names, _ := i.containers(ctx, i.folder.Name())
	for _, name := range names {
		if out, err := i.engine.Command(ctx, "logs", name).CombinedOutput(); err == nil {
			console += fmt.Sprintf("== the console of %s\n%s", name, out)
		}
		if out, err := (node{i.engine, name}).run(ctx, "journalctl", "--no-pager", "--quiet", "--lines", "2000"); err == nil && out != "" {
			journal += fmt.Sprintf("== the journal of %s\n%s", name, out)
		}
	}
	return console, journal
}

// saveLog returns what to tell the user: where the log is, or why it is not.
func (i *instance) saveLog(log string) error {
	if i.Out == "" {
		return nil
	}
	path := filepath.Join(i.Out, "nodes", i.Release.String()+"-"+i.folder.Name()+".log")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(log), 0o644)); err != nil {
		return fmt.Errorf("save the nodes' log: %w", err)
	}
	return fmt.Errorf("the nodes' log is %s", path)
}
