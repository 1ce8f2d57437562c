package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/seatrial/seatrial/internal/report"
)

// editing is the pause between two runs at a desk.
const editing = 10 * time.Second

// desk times an install on a new cluster and on one that --reuse has kept, and then a chart with a broken template.
func (b bench) desk(ctx context.Context) (err error) {
	// With a temporary folder of its own, it neither takes up nor cleans away the user's clusters.
	private, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	usual := os.TempDir()
	defer func() {
		_, _, unclean := timed(context.WithoutCancel(ctx), program, "clean")
		err = errors.Join(err, unclean, os.Setenv("TMPDIR", usual), os.RemoveAll(private))
	}()
	if err := os.Setenv("TMPDIR", private); err != nil {
		return err
	}
	k8s := b.releases[len(b.releases)-1].String()
	var runs [3]run
	for i, way := range []string{"cold", "first with --reuse", "second with --reuse"} {
		if i == 2 {
			time.Sleep(editing)
		}
		runs[i], err = b.sample(ctx, fmt.Sprint("desk-", i), "--k8s", k8s, "--scenario", "install", fmt.Sprint("--reuse=", i > 0))
		if err != nil {
			return err
		}
		fmt.Printf("%-20s %s\n", way, runs[i])
		runs[i].stages()
	}
	fmt.Printf("second to cold %.2f (goal: 0.5)\n", runs[2].Seconds/runs[0].Seconds)
	return b.brokenTemplate(ctx, filepath.Join(private, "chart"), k8s)
}

func (b bench) brokenTemplate(ctx context.Context, chart, k8s string) error {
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
