package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/seatrial/seatrial/internal/report"
)

// editing is the pause between two runs at a desk.
const editing = 10 * time.Second

// desk times a chart with a broken template, and then an install on a new cluster and on one that --reuse has kept.
func (b bench) desk(ctx context.Context) error {
	k8s := b.releases[len(b.releases)-1].String()
	if err := b.brokenTemplate(ctx, k8s); err != nil {
		return err
	}
	var seconds []float64
	for i, way := range []struct {
		name, flag string
		// idle is short, so that the cluster does not outlast the benchmark.
		idle  string
		pause time.Duration
	}{
		{"cold", "--reuse=false", "", 0},
		{"first with --reuse", "--reuse", "2m", editing},
		{"second with --reuse", "--reuse", "1s", 5 * time.Second},
	} {
		if err := os.Setenv("SEATRIAL_REUSE_IDLE", way.idle); err != nil {
			return err
		}
		r, err := b.sample(ctx, fmt.Sprint("desk-", i), "--k8s", k8s, "--scenario", "install", way.flag)
		if err != nil {
			return err
		}
		fmt.Printf("%-20s %s\n", way.name, r)
		r.stages()
		seconds = append(seconds, r.Seconds)
		time.Sleep(way.pause)
	}
	fmt.Printf("second to cold %.2f (goal: 0.5)\n", seconds[2]/seconds[0])
	return nil
}

func (b bench) brokenTemplate(ctx context.Context, k8s string) error {
	chart, err := os.MkdirTemp("", "chart")
	if err != nil {
		return err
	}
	defer os.RemoveAll(chart)
	if err := os.CopyFS(chart, os.DirFS("fixtures/sample/chart")); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(chart, "templates", "broken.yaml"), []byte("{{ .Values.no.such }}"), 0o644); err != nil {
		return err
	}
	r, err := b.seatrial(ctx, "broken", chart, "--k8s", k8s)
	if err != nil {
		return err
	}
	for _, c := range r.Cells {
		if c.Verdict != report.Fail {
			return fmt.Errorf("the broken template gave %s", c.Text())
		}
	}
	fmt.Printf("a broken template    %s (goal: 2 s)\n", r)
	return nil
}
