package run

import (
	"context"
	"errors"
	"fmt"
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

// open fails only for a mistake in usage.
func open(ctx context.Context, cells []spec.Cell, o Options) (*environment, error) {
	provider := o.provider()
	if err := checkCells(cells, provider); err != nil {
		return nil, err
	}
	cache, err := CacheDir()
	if err != nil {
		return nil, err
	}
	env := &environment{options: o, openPackage: installers.Open}
	if env.sources, err = o.OpenSources(); err != nil {
		return nil, err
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
		return nil, err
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
