package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// A lab is what the cells of a run share.
type lab struct {
	options Options
	sources *source.Fetcher
	images  *images.Store
	// pool is nil when there is no engine, and noEngine then says why.
	pool     *cluster.Pool
	noEngine error
}

func open(ctx context.Context, cells []spec.Cell, o Options) (*lab, error) {
	// client-go complains of each watch that a fault breaks.
	klog.SetLogger(logr.Discard())
	for _, cell := range cells {
		if err := install.CheckValues(cell.Release); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUsage, err)
		}
	}
	cache, err := cacheDir()
	if err != nil {
		return nil, fmt.Errorf("%w: %w; set SEATRIAL_CACHE", ErrUsage, err)
	}
	l := &lab{options: o}
	if l.sources, err = source.Open(source.Options{Mirror: o.Mirror, CacheDir: cache, Offline: o.Offline}); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	imageOptions := images.Options{Dirs: o.ImageDirs, CacheDir: cache, Offline: o.Offline}
	if slices.ContainsFunc(cells, func(c spec.Cell) bool { return c.NotApplicable == "" }) {
		if l.pool, l.noEngine = cluster.NewPool(ctx, cluster.Options{NodeImage: o.NodeImage, Offline: o.Offline, Fresh: o.Fresh}); l.pool != nil {
			imageOptions.Engine = l.pool.Engine()
		}
	}
	if l.images, err = images.Open(imageOptions); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	if l.pool != nil {
		l.pool.Images = l.images
	}
	return l, nil
}

// leave is called by a worker that has no more cells.
func (l *lab) leave() {
	if l.pool != nil {
		l.pool.Shrink()
	}
}

func (l *lab) close() error {
	if l.pool == nil {
		return l.images.Close()
	}
	return errors.Join(l.pool.Close(), l.images.Close())
}

// packages are what one cell installs.
type packages struct {
	current, previous *install.Package
	requires          []*install.Package
}

func (l *lab) fetch(ctx context.Context, cell spec.Cell) (p packages, err error) {
	if p.current, err = install.Open(ctx, l.sources, cell.Release); err != nil {
		return p, err
	}
	if cell.Previous != nil {
		if p.previous, err = install.Open(ctx, l.sources, *cell.Previous); err != nil {
			return p, fmt.Errorf("upgradeFrom: %w", err)
		}
	}
	for _, release := range cell.Requires {
		prerequisite, err := install.Open(ctx, l.sources, release)
		if err != nil {
			return p, fmt.Errorf("prerequisite %s: %w", release.Name, err)
		}
		p.requires = append(p.requires, prerequisite)
	}
	return p, nil
}

func cacheDir() (string, error) {
	if dir := os.Getenv("SEATRIAL_CACHE"); dir != "" {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "seatrial"), err
}

// defaultParallel allows three cells for two cores, because a cell mostly waits, and at most four,
// which a laptop's engine has the memory for.
func defaultParallel() int {
	n := min(runtime.NumCPU()*3/2, 4)
	// A node takes some 40 inotify instances, and Linux's default limit is 128.
	if text, err := os.ReadFile("/proc/sys/fs/inotify/max_user_instances"); err == nil {
		limit, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		n = min(n, limit/50)
	}
	return max(n, 1)
}

// Clean deletes the clusters that earlier runs left or kept.
func Clean(ctx context.Context) ([]string, error) { return cluster.Clean(ctx) }
