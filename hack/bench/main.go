// Bench times the sample add-on three ways: as Seatrial runs it by default, with a cluster for each cell, and with
// the script that a maintainer would write. `make bench` runs it from the repository's root; docs/performance.md has the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/versions"
)

func main() {
	k8s := flag.String("k8s", "1.23,1.34", "Kubernetes `VERSIONS`")
	scenarios := flag.String("scenario", "all", "`SCENARIOS` of the first two ways")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	figures, err := bench(ctx, *k8s, *scenarios)
	stop()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(figures)
}

func bench(ctx context.Context, k8s, scenarios string) (string, error) {
	releases, err := versions.Parse(k8s)
	if err != nil {
		return "", err
	}
	selection := []string{"--k8s", k8s, "--scenario", scenarios}
	pooled, err := seatrial(ctx, "default", selection...)
	if err != nil {
		return "", err
	}
	fresh, err := seatrial(ctx, "fresh", append(selection, "--fresh", "--parallel", "1")...)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	floor := fresh.floor()
	fmt.Fprintf(&b, "\n%d cells\n", fresh.judged())
	fmt.Fprintf(&b, "default               %6.0f s   %3d MiB\n", pooled.wall.Seconds(), pooled.peak>>20)
	fmt.Fprintf(&b, "--fresh --parallel 1  %6.0f s   %3d MiB\n", fresh.wall.Seconds(), fresh.peak>>20)
	fmt.Fprintf(&b, "ratio                 %6.2f\n", fresh.wall.Seconds()/pooled.wall.Seconds())
	fmt.Fprintf(&b, "floor                 %6.0f s in all, %.0f s for the longest cell\n", floor.total, floor.longest)
	for _, release := range releases {
		cell, script, err := coldCell(ctx, release)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&b, "install on %s       %s cold, %s by the plain script: ratio %.2f\n", release, cell, script, script.median()/cell.median())
	}
	return b.String(), nil
}

// A run is one measured run of Seatrial. peak is its resident memory in bytes.
type run struct {
	report.Report
	wall time.Duration
	peak int64
}

func (r run) judged() (n int) {
	for _, c := range r.Cells {
		if c.Verdict == report.Pass {
			n++
		}
	}
	return n
}

// floor is the time in the scenarios' own steps: the add-on's start-up and the required watches.
func (r run) floor() (floor struct{ total, longest float64 }) {
	for _, c := range r.Cells {
		var steps float64
		for _, span := range c.Timeline {
			if span.Kind == "step" {
				steps += span.Seconds
			}
		}
		floor.total, floor.longest = floor.total+steps, max(floor.longest, steps)
	}
	return floor
}
