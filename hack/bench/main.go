// Bench measures Seatrial's speed on the sample add-on, and checks that chains change no verdict.
// It runs in parts of at most 20 minutes. `make bench` runs it from the repository's root; docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/seatrial/seatrial/internal/versions"
)

// A bench is the selection that all parts measure.
type bench struct {
	releases                       versions.Set
	k8s, addons, scenarios, images string
	// parallel is how many cells the agreement runs at once.
	parallel int
	// of is the subject of the runs that it saves.
	of string
}

// A part prints its own figures.
type part struct {
	name string
	run  func(context.Context) error
}

func (p part) String() string { return p.name }

// The benchmark keeps its scenarios as others are added, so that its figures can be compared.
const scenarios = "install,admission-down,admission-unreachable,uninstall,uninstall-in-use,upgrade,stale-config,stale-upgrade," +
	"restart,gitops,renamed,restricted,replicas,cluster-domain,ipv6"

func main() {
	var b bench
	flag.StringVar(&b.k8s, "k8s", "1.23,1.34", "Kubernetes `VERSIONS`")
	flag.StringVar(&b.addons, "addon", "", "`ADDONS` of the defects profile for the parts agree; all of them by default")
	flag.IntVar(&b.parallel, "parallel", 3, "the parts agree run `N` cells at once")
	flag.StringVar(&b.scenarios, "scenario", scenarios, "`SCENARIOS` of the parts matrix and fresh")
	flag.StringVar(&b.images, "images", "bin/images", "the `DIR` of the sample's images")
	names := flag.String("part", "matrix,fresh,basic,desk", "the `PARTS` to run; a name without its number stands for all its parts")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx, strings.Split(*names, ","))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (b bench) run(ctx context.Context, names []string) (err error) {
	if b.parallel < 1 {
		return errors.New("-parallel must be at least 1")
	}
	if b.releases, err = versions.Parse(b.k8s); err != nil {
		return err
	}
	if b.of, err = b.subject(); err != nil {
		return err
	}
	agreement, err := b.agreementParts(ctx)
	if err != nil {
		return err
	}
	all := slices.Concat(b.matrixParts(), []part{{"basic", b.basic}, {"desk", b.desk}}, agreement)
	var chosen []part
	for _, name := range names {
		found := slices.DeleteFunc(slices.Clone(all), func(p part) bool { return p.name != name && !strings.HasPrefix(p.name, name+"-") })
		if len(found) == 0 {
			return fmt.Errorf("there is no part %q: want one of %v", name, all)
		}
		chosen = append(chosen, found...)
	}
	for _, p := range chosen {
		fmt.Printf("\n== %s\n", p.name)
		if failed := p.run(ctx); failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", p.name, failed))
		}
	}
	return err
}
