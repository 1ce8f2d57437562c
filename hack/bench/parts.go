package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/versions"
)

//go:embed chart-testing.sh
var chartTesting string

// charts times both tools from no cluster to the last verdict.
func (b *bench) charts(ctx context.Context) error {
	matrix, err := b.write("charts", "", twelveCharts()...)
	if err != nil {
		return err
	}
	own, err := b.seatrial(ctx, "charts", diagnose.Pass, "run", "-f", matrix, "--scenario", "install")
	if err != nil {
		return err
	}
	seconds := own.lastVerdict()
	detail("charts: Seatrial took %.0f s, with %.0f s of CPU, of which its own process had %.0f s", seconds, own.hostCPU, own.ownCPU)
	own.stages()
	other, err := b.chartTesting(ctx, filepath.Dir(matrix))
	if err != nil {
		return fmt.Errorf("chart-testing: %w", err)
	}
	detail("charts: kind and chart-testing took %.0f s, with %.0f s of CPU", other.seconds, other.hostCPU)
	goal(other.seconds >= 2*seconds, "charts: %.2f times as fast as chart-testing (goal: 2)", other.seconds/seconds)
	return nil
}

// lastVerdict is the seconds from the start of the process until every cell had its verdict.
func (r run) lastVerdict() float64 { return r.Started.Sub(r.started).Seconds() + r.Seconds }

func (b *bench) chartTesting(ctx context.Context, folder string) (cost, error) {
	releases, err := versions.Parse(b.k8s)
	if err != nil {
		return cost{}, err
	}
	archive, err := filepath.Abs(filepath.Join(b.images, "web.tar"))
	if err != nil {
		return cost{}, err
	}
	image := cluster.Options{NodeImage: os.Getenv("SEATRIAL_NODE_IMAGE")}.Image(releases[0])
	cmd := exec.CommandContext(ctx, "bash", "-c", chartTesting, "chart-testing.sh", image, archive)
	cmd.Dir = folder
	c, err := b.measure("chart-testing", cmd)
	if err != nil {
		return c, err
	}
	judged, err := os.Stat(filepath.Join(folder, "judged"))
	if err == nil {
		c.seconds = judged.ModTime().Sub(c.started).Seconds()
	}
	return c, err
}

// defects times each from the start of its install to its verdict.
func (b *bench) defects(ctx context.Context) error {
	matrix, err := b.write("defects", "wait: true", fourDefects()...)
	if err != nil {
		return err
	}
	r, err := b.seatrial(ctx, "defects", diagnose.Fail, "run", "-f", matrix, "--scenario", "install")
	if err != nil {
		return err
	}
	for _, c := range r.Cells {
		install := slices.IndexFunc(c.Timeline, func(s report.Span) bool { return s.Kind == "step" })
		if install < 0 {
			return fmt.Errorf("it was never installed: %s", c.Text())
		}
		const most = 45
		last := c.Timeline[len(c.Timeline)-1]
		seconds := last.Start + last.Seconds - c.Timeline[install].Start
		goal(seconds <= most, "defects: %s gave %s after %.0f s (goal: %d s)", c.Addon, c.Findings[0].Cause, seconds, most)
	}
	return nil
}

func (b *bench) gitops(ctx context.Context) error {
	matrix, err := b.write("objects", "", manyObjects(2000))
	if err != nil {
		return err
	}
	costs := map[string]cost{}
	for _, scenario := range []string{"install", "gitops"} {
		r, err := b.seatrial(ctx, "objects-"+scenario, diagnose.Partial, "run", "-f", matrix, "--scenario", scenario, "--provider", "api")
		if err != nil {
			return err
		}
		costs[scenario] = r.cost
		detail("gitops: %s of 2,000 objects took %.0f s, with %.0f s of CPU", scenario, r.seconds, r.ownCPU)
	}
	installs := costs["gitops"].ownCPU / costs["install"].ownCPU
	goal(installs <= 3, "gitops: it costs the CPU of %.1f installs (goal: 3)", installs)
	return nil
}

func (b *bench) explore(ctx context.Context) error {
	matrix, err := b.write("values", "", manyValues(300))
	if err != nil {
		return err
	}
	r, err := b.seatrial(ctx, "values", diagnose.Partial, "explore", "-f", matrix, "--scenario", "install", "--provider", "api")
	if err != nil {
		return err
	}
	const most = 30
	goal(r.ownCPU <= most, "explore: 300 values took %.0f s of CPU, in %.0f s (goal: %d s of CPU)", r.ownCPU, r.seconds, most)
	return nil
}

// goAPI runs the twelve charts as a Ginkgo suite.
func (b *bench) goAPI(ctx context.Context) error {
	matrix, err := b.write("go", "", twelveCharts()...)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "bin/e2e.test", "-test.run=TestSuite")
	cmd.Env = append(os.Environ(), "MATRIX="+matrix, "K8S="+b.k8s, "SCENARIO=install", "IMAGES="+b.images, "OUT="+b.reportOf("go"))
	r, err := b.withReport("go", diagnose.Pass, cmd)
	if err == nil {
		detail("go: the twelve charts took %.0f s through the Go API, with %.0f s of CPU", r.lastVerdict(), r.hostCPU)
	}
	return err
}
