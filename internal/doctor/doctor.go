// Package doctor says whether this host can run clusters, and what to change where it cannot.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/versions"
)

// Options are those of the runs that the host is to do.
type Options struct {
	// NodeImage is the template that replaces the official images, if any.
	NodeImage string
	CacheDir  string
	// Offline forbids all use of the network.
	Offline bool
	// Trial has the releases of which to boot a cluster.
	Trial versions.Set
}

type status string

const (
	fine    status = "ok"
	unknown status = "--"
	// A warning limits what can run, and a problem stops all runs.
	warning status = "warn"
	problem status = "FAIL"
)

// A check is what was found about one topic. A warning and a problem have a fix.
type check struct {
	status            status
	topic, found, fix string
}

// Examine returns the text of all checks, and whether kind clusters can run. Only a trial changes anything.
func Examine(ctx context.Context, o Options) (text string, ready bool) {
	var checks []check
	e, err := engine.Find(ctx)
	if err != nil {
		checks = noEngine(err)
	} else {
		checks = slices.Concat(host(e), inotify(limitReader(ctx, e, o.nodeImages())))
	}
	checks = append(checks, cache(o.CacheDir), registry(ctx, o))
	checks = append(checks, newer(ctx, o, stableURL)...)
	for _, release := range o.Trial {
		checks = append(checks, trial(ctx, e, o, release))
	}
	var b strings.Builder
	for _, c := range checks {
		fmt.Fprintf(&b, "%-4s  %-8s  %s\n", c.status, c.topic, report.Plain(strings.Join(strings.Fields(c.found), " ")))
		if c.fix != "" {
			fmt.Fprintf(&b, "      fix       %s\n", report.Plain(c.fix))
		}
	}
	return b.String(), !slices.ContainsFunc(checks, func(c check) bool { return c.status == problem })
}

const gib = 1 << 30

func size(bytes int64) string { return fmt.Sprintf("%.1f GiB", float64(bytes)/gib) }
