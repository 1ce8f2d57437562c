package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
)

// Prepare fetches the node images, sources and images that the cells need to run offline.
// It lists the images that do not exist. They are no error here, since the run reports them as image-missing.
func Prepare(ctx context.Context, cells []spec.Cell, o Options) (missing []string, err error) {
	env, err := open(ctx, cells, o)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUsage, err)
	}
	problems := map[string]error{}
	for i, cell := range cells {
		if cell.NotApplicable != "" {
			continue
		}
		o.Observer.Step(i, cell, "fetch")
		var errs []error
		fault := rescue.Do(func() error { errs = env.prepare(ctx, cell); return nil })
		for _, err := range append(errs, fault) {
			// A version that this host cannot run needs nothing.
			if err != nil && !errors.Is(err, cluster.ErrUnsupported) {
				problems[err.Error()] = err
			}
		}
	}
	errs := []error{env.close()}
	for _, message := range slices.Sorted(maps.Keys(problems)) {
		if errors.Is(problems[message], images.ErrMissing) {
			missing = append(missing, message)
		} else {
			errs = append(errs, problems[message])
		}
	}
	return missing, errors.Join(errs...)
}

func (env *environment) prepare(ctx context.Context, cell spec.Cell) []error {
	errs := []error{env.noPool}
	if env.pool != nil {
		errs = append(errs, env.pool.Pull(ctx, cell.Kubernetes), env.pool.Pull(ctx, cell.Shape.Boots(cell.Kubernetes)))
	}
	p, err := env.fetch(ctx, cell)
	if err != nil {
		return append(errs, err)
	}
	if !env.options.provider().Can(spec.PullsFromMirror) {
		return errs
	}
	fetch := func(overrides map[string]string, refs []string) {
		mirror := env.images.Mirror()
		mirror.Override(overrides, nil)
		for _, ref := range refs {
			if err := mirror.Prefetch(ctx, ref); err != nil {
				errs = append(errs, fmt.Errorf("image %w", err))
			}
		}
	}
	fetch(cell.Images, p.current.Images(ctx, cell.Kubernetes.Version))
	// A test whose image is not in the cache is listed as not exercised, so a run can do without it.
	needed := len(errs)
	fetch(cell.Images, p.current.TestImages(ctx, cell.Kubernetes.Version))
	errs = errs[:needed]
	for _, pkg := range append(slices.Concat(p.requires, p.requiresFrom, p.later), p.previous) {
		if pkg != nil {
			fetch(cell.PrerequisiteImages, pkg.Images(ctx, cell.Kubernetes.Version))
		}
	}
	for _, release := range cell.Releases {
		if release.Smoke != nil {
			fetch(cell.Images, install.ImagesIn(release.Smoke.Objects))
		}
	}
	return errs
}
