package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// A lab is what the cells of a run share.
type lab struct {
	options Options
	sources *source.Fetcher
	images  *images.Store
	// openPackage is installers.Open, except for a cluster in memory.
	openPackage func(context.Context, *source.Fetcher, spec.Release) (*install.Package, error)
	// pool is nil if no cell needs one, or if it could not be made. noPool says why it could not.
	pool   *cluster.Pool
	noPool error
	// asked hears of a worker that asks the pool for a cluster, or has come to the end of a job without one.
	asked chan struct{}
}

func (l *lab) noteAsked() {
	select {
	case l.asked <- struct{}{}:
	default: // nobody is listening any more
	}
}

func open(ctx context.Context, cells []spec.Cell, o Options) (*lab, error) {
	provider := o.provider()
	if err := checkCells(cells, provider); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	cache, err := CacheDir()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	l := &lab{options: o, openPackage: installers.Open}
	if l.sources, err = o.OpenSources(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	clusterOptions := o.clusterOptions()
	imageOptions := images.Options{Dirs: o.ImageDirs, CacheDir: cache, Offline: o.Offline}
	needed := slices.ContainsFunc(cells, func(c spec.Cell) bool { return c.NotApplicable == "" })
	if needed && provider.UsesEngine(clusterOptions) {
		found, _ := engine.Find(ctx) // A provider that cannot do without one says so when its pool is made.
		imageOptions.Engine = found.Program
		if provider.Can(evidence.PullsFromMirror) {
			imageOptions.Arch = found.Arch // the nodes run where the engine does
		}
	}
	if l.images, err = images.Open(imageOptions); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	if needed {
		clusterOptions.Images = l.images
		l.pool, l.noPool = provider.NewPool(ctx, clusterOptions)
	}
	return l, nil
}

// checkCells finds the mistakes that planning cannot, because it knows neither Helm nor the provider.
func checkCells(cells []spec.Cell, provider cluster.Provider) error {
	pullsForItself := provider.Can(evidence.RunsPods) && !provider.Can(evidence.PullsFromMirror)
	for _, cell := range cells {
		if err := install.CheckValues(cell.Current()); err != nil {
			return err
		}
		for _, release := range slices.Concat(cell.Releases, cell.Requires) {
			if release.Command != nil && release.Namespace == "" && !provider.Can(evidence.Disposable) {
				return fmt.Errorf("on an existing cluster, %s needs its `namespace`, because a command installs it", release.Name)
			}
		}
		if pullsForItself && len(cell.Images) > 0 {
			return errors.New("an existing cluster pulls for itself, so --image and `images` cannot reach it: " +
				"push the build, and name it in the values")
		}
	}
	return nil
}

// needsCluster reports whether a cell will get as far as asking for one.
func (l *lab) needsCluster(cell spec.Cell) bool {
	return cell.NotApplicable == "" && l.options.unfit(cell) == "" && l.pool != nil && l.pool.Supports(cell.Kubernetes) == nil
}

// pullAhead fetches the node images one after another while cells run. A cell whose image fails tries again, and says why.
func (l *lab) pullAhead(ctx context.Context, order []versions.Kubernetes) {
	for _, release := range order {
		if l.options.Offline || ctx.Err() != nil {
			return
		}
		_ = rescue.Do(func() error { return l.pool.Pull(ctx, release) })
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
	later, requires   []*install.Package
}

func (l *lab) fetch(ctx context.Context, cell spec.Cell) (p packages, err error) {
	if p.current, err = l.openPackage(ctx, l.sources, cell.Current()); err != nil {
		return p, err
	}
	if older := cell.Older(); older != nil {
		if p.previous, err = l.openPackage(ctx, l.sources, *older); err != nil {
			return p, fmt.Errorf("upgradeFrom: %w", err)
		}
	}
	for i := 1; i < len(cell.Releases)-1; i++ {
		between, err := l.openPackage(ctx, l.sources, cell.Releases[i])
		if err != nil {
			return p, fmt.Errorf("upgradeFrom: %w", err)
		}
		p.later = append(p.later, between)
	}
	for _, release := range cell.Requires {
		prerequisite, err := l.openPackage(ctx, l.sources, release)
		if err != nil {
			return p, fmt.Errorf("prerequisite %s: %w", release.Name, err)
		}
		p.requires = append(p.requires, prerequisite)
	}
	return p, nil
}

// CacheDir is where downloads are kept.
func CacheDir() (string, error) {
	if dir := os.Getenv("SEATRIAL_CACHE"); dir != "" {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; set SEATRIAL_CACHE", err)
	}
	return filepath.Join(dir, "seatrial"), nil
}
