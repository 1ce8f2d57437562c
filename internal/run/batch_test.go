package run

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/images"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// A bootLog is a provider that notes the minor of each boot, and fails it after a minute.
type bootLog struct {
	*world
	minors []int
}

func (b *bootLog) Boot(_ context.Context, _ *cluster.Cluster, request cluster.Request) error {
	b.minors = append(b.minors, request.Release.Minor)
	time.Sleep(time.Minute)
	return errors.New("it does not boot")
}

type unobserved struct{}

func (unobserved) Step(int, spec.Cell, string) {}
func (unobserved) Done(int, report.Cell)       {}

func TestTheHeadOfTheQueueBootsFirstThoughItIsTheSlowestToPrepare(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	must(t, os.WriteFile("all.yaml", []byte(web), 0o644))
	must(t, os.WriteFile("matrix.yaml", []byte("addons: {mine: {manifests: ./all.yaml, namespace: mine}}"), 0o644))
	o := Options{Out: t.TempDir(), Parallel: 3, Observer: unobserved{}}
	o.Selection.Kubernetes, o.Selection.Scenarios = "1.32-1.34", []string{"install"}
	cells, err := spec.Plan(o.Selection)
	must(t, err)
	synctest.Test(t, func(t *testing.T) {
		boots := &bootLog{world: &world{}}
		var opened atomic.Int64
		l := &environment{options: o, openPackage: func(ctx context.Context, f *source.Fetcher, r spec.Release) (*install.Package, error) {
			time.Sleep(time.Second / time.Duration(opened.Add(1)))
			return install.Fetch(ctx, f, r, boots.world)
		}}
		l.sources, err = source.Open(source.Options{CacheDir: t.TempDir(), Offline: true})
		must(t, err)
		l.images, err = images.Open(images.Options{CacheDir: t.TempDir(), Offline: true})
		must(t, err)
		provider := cluster.Provider{
			Capabilities: spec.Capabilities{spec.RunsPods, spec.Disposable},
			Open:         func(context.Context, cluster.Options) (cluster.Driver, error) { return boots, nil },
		}
		l.pool, err = provider.NewPool(t.Context(), cluster.Options{Images: l.images})
		must(t, err)
		(&batch{environment: l, cells: cells, results: make([]report.Cell, len(cells))}).run(t.Context())
		must(t, l.close())
		if want := []int{32, 33, 34}; !slices.Equal(boots.minors, want) {
			t.Errorf("the boots were those of %v, want %v", boots.minors, want)
		}
	})
}

func TestACellsTimeLeavesOutItsWaitForACluster(t *testing.T) {
	prompt, _ := new(world).run(t, Options{}, web, "", "install")
	late, _ := (&world{bootTime: time.Minute}).run(t, Options{}, web, "", "install")
	if got, want := late[0].Seconds, prompt[0].Seconds; want == 0 || got > want+5 || late[0].Timeline[0].Seconds != 60 {
		t.Errorf("it took %v s, and %v s with a cluster at once; the timeline is %v", got, want, late[0].Timeline)
	}
}
