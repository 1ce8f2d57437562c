// Package doctor says whether this host can run clusters, and what to change where it cannot.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/kind"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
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

// trial boots one cluster and deletes it. The boot's proof of health pulls an image through the mirror.
func trial(ctx context.Context, e engine.Engine, o Options, release versions.Kubernetes) check {
	began := time.Now()
	if err := boot(ctx, e, o, release); err != nil {
		return check{problem, "trial", fmt.Sprintf("%s: %v", release, err), "fix that, and any problem above, and try again"}
	}
	found := fmt.Sprintf("a cluster of %s booted, and ran a pod from the mirror, in %.0f s", release, time.Since(began).Seconds())
	return check{status: fine, topic: "trial", found: found}
}

func boot(ctx context.Context, e engine.Engine, o Options, release versions.Kubernetes) error {
	store, err := images.Open(images.Options{CacheDir: o.CacheDir, Offline: o.Offline, Arch: e.Arch})
	if err != nil {
		return err
	}
	options := cluster.Options{NodeImage: o.NodeImage, Offline: o.Offline, Images: store, Out: filepath.Join(o.CacheDir, "doctor")}
	pool, err := kind.Provider.NewPool(ctx, options)
	if err != nil {
		return errors.Join(err, store.Close())
	}
	c, err := pool.Acquire(ctx, release, spec.Shape{}, func(string) {})
	if err == nil {
		pool.Release(c)
	}
	return errors.Join(err, pool.Close(), store.Close())
}
