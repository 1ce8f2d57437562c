package doctor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/kind"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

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
