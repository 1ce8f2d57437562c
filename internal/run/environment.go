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
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/installers"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// An environment is what the cells of a run share.
type environment struct {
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

func (env *environment) noteAsked() {
	select {
	case env.asked <- struct{}{}:
	default: // nobody is listening any more
	}
}

func open(ctx context.Context, cells []spec.Cell, o Options) (*environment, error) {
	provider := o.provider()
	if err := checkCells(cells, provider); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	cache, err := CacheDir()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	env := &environment{options: o, openPackage: installers.Open}
	if env.sources, err = o.OpenSources(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	clusterOptions := o.clusterOptions()
	imageOptions := images.Options{Dirs: o.ImageDirs, CacheDir: cache, Offline: o.Offline}
	needed := slices.ContainsFunc(cells, func(c spec.Cell) bool { return c.NotApplicable == "" })
	if needed && provider.UsesEngine(clusterOptions) {
		found, _ := engine.Find(ctx) // A provider that cannot do without one says so when its pool is made.
		imageOptions.Engine = found.Program
		if provider.Can(spec.PullsFromMirror) {
			imageOptions.Arch = found.Arch // the nodes run where the engine does
		}
	}
	if env.images, err = images.Open(imageOptions); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	if needed {
		clusterOptions.Images = env.images
		env.pool, env.noPool = provider.NewPool(ctx, clusterOptions)
	}
	return env, nil
}

// checkCells finds the mistakes that planning cannot, because it knows neither Helm nor the provider.
func checkCells(cells []spec.Cell, provider cluster.Provider) error {
	pullsForItself := provider.Can(spec.RunsPods) && !provider.Can(spec.PullsFromMirror)
	for _, cell := range cells {
		if err := install.CheckValues(cell.Current()); err != nil {
			return err
		}
		for _, release := range slices.Concat(cell.Releases, cell.Requires) {
			if release.Command != nil && release.Namespace == "" && !provider.Can(spec.Disposable) {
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
func (env *environment) needsCluster(cell spec.Cell) bool {
	return cell.NotApplicable == "" && env.options.unfit(cell) == "" && env.pool != nil && env.pool.Supports(cell.Kubernetes) == nil
}

// pullAhead fetches the node images one after another while cells run. A cell whose image fails tries again, and says why.
func (env *environment) pullAhead(ctx context.Context, order []versions.Kubernetes) {
	for _, release := range order {
		if env.options.Offline || ctx.Err() != nil {
			return
		}
		_ = rescue.Do(func() error { return env.pool.Pull(ctx, release) })
	}
}

func (env *environment) close() error {
	if env.pool == nil {
		return env.images.Close()
	}
	return errors.Join(env.pool.Close(), env.images.Close())
}

// packages are what one cell installs.
type packages struct {
	current, previous *install.Package
	later, requires   []*install.Package
	requiresFrom      []*install.Package
}

func (env *environment) fetch(ctx context.Context, cell spec.Cell) (p packages, err error) {
	if p.current, err = env.openPackage(ctx, env.sources, cell.Current()); err != nil {
		return p, err
	}
	if older := cell.Older(); older != nil {
		if p.previous, err = env.openPackage(ctx, env.sources, *older); err != nil {
			return p, fmt.Errorf("upgradeFrom: %w", err)
		}
	}
	for i := 1; i < len(cell.Releases)-1; i++ {
		between, err := env.openPackage(ctx, env.sources, cell.Releases[i])
		if err != nil {
			return p, fmt.Errorf("upgradeFrom: %w", err)
		}
		p.later = append(p.later, between)
	}
	for _, release := range cell.Requires {
		prerequisite, err := env.openPackage(ctx, env.sources, release)
		if err != nil {
			return p, fmt.Errorf("prerequisite %s: %w", release.Name, err)
		}
		p.requires = append(p.requires, prerequisite)
	}
	for _, release := range cell.RequiresFrom {
		older, err := env.openPackage(ctx, env.sources, release)
		if err != nil {
			return p, fmt.Errorf("upgradeFrom of the prerequisite %s: %w", release.Name, err)
		}
		p.requiresFrom = append(p.requiresFrom, older)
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
