package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/providers"
	"github.com/seatrial/seatrial/internal/history"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// ErrUnreachable marks an existing cluster that does not answer.
var ErrUnreachable = errors.New("the cluster does not answer")

// provider returns the row of the chosen provider, whose name the caller has checked.
func (o Options) provider() cluster.Provider {
	p, _ := providers.Lookup(o.Provider)
	return p
}

const defaultReuseIdle = 30 * time.Minute

// fresh reports whether each cell must have a new cluster to itself.
func (o Options) fresh() bool { return o.Fresh || o.Selection.Release() }

func (o Options) clusterOptions() cluster.Options {
	var reuse time.Duration
	if o.Reuse {
		reuse = cmp.Or(o.ReuseIdle, defaultReuseIdle)
	}
	return cluster.Options{
		Reuse: reuse, Seatrial: o.Version,
		NodeImage: o.NodeImage, APIBinaries: o.APIBinaries, Context: o.Context,
		Offline: o.Offline, NewerKubelet: o.NewerKubelet, Fresh: o.fresh(), Out: o.Out,
	}
}

// Plan returns the cells of the selection. If the provider has only one version, it selects that one.
func (o *Options) Plan() ([]spec.Cell, error) {
	o.UseHistory(context.Background())
	askVersion := o.provider().Minor
	if askVersion == nil {
		return spec.Plan(o.Selection)
	}
	minor, err := askVersion(o.clusterOptions())
	if errors.Is(err, cluster.ErrContext) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("--context %s: %w: %w", o.Context, ErrUnreachable, err)
	}
	own := versions.Kubernetes{Minor: minor}.String()
	asked := o.Selection.Kubernetes
	o.Selection.Kubernetes = cmp.Or(asked, own)
	cells, err := spec.Plan(o.Selection)
	if err == nil && slices.ContainsFunc(cells, func(c spec.Cell) bool { return c.Kubernetes.Minor != minor }) {
		return nil, fmt.Errorf("--k8s %s: the cluster of --context %s runs %s and nothing else", asked, o.Context, own)
	}
	return cells, err
}

// unfit says why a cell cannot run on a cluster that is not Seatrial's own. It is empty if the cell can run.
func (o Options) unfit(cell spec.Cell) string {
	switch {
	case o.provider().Can(spec.Disposable):
	case cell.Scenario.Injects():
		return "Seatrial injects no fault into an existing cluster"
	case cell.Scenario.Cluster.Key() != "":
		return "the scenario needs a cluster of its own shape"
	}
	return ""
}

// UseHistory lets the selection ask git and chart repositories, until ctx ends. Only its first call counts.
func (o *Options) UseHistory(ctx context.Context) {
	o.Selection.OwnImages = len(o.ImageDirs) > 0
	if o.Selection.History != nil {
		return
	}
	o.Selection.History = history.New(ctx, o.Offline, o.OpenSources)
}

// OpenSources returns the fetcher of charts and manifests that the options describe.
func (o *Options) OpenSources() (*source.Fetcher, error) {
	cache, err := CacheDir()
	if err != nil {
		return nil, err
	}
	return source.Open(source.Options{Mirror: o.Mirror, CacheDir: cache, Offline: o.Offline, Out: o.Out})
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

// Pace says how fast cells run on this machine.
func (o Options) Pace() spec.Pace {
	// A cell with pods waits for two thirds of its time.
	const perCore, mostAtOnce = 3, 16
	pace := spec.Pace{AtOnce: runtime.NumCPU(), Repeat: o.Repeat, WithoutPods: !o.provider().Can(spec.RunsPods)}
	if !pace.WithoutPods {
		pace.AtOnce *= perCore
	}
	pace.AtOnce = min(pace.AtOnce, mostAtOnce)
	switch {
	case !o.provider().Can(spec.Disposable):
		pace.AtOnce = 1
	case o.Parallel > 0:
		pace.AtOnce = min(pace.AtOnce, o.Parallel)
	}
	return pace
}
