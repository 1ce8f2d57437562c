// Package explore tries the settings that a chart offers, and reports those that break it.
//
// Package reads follows the templates, setting picks what to try, and search decides what a result means.
// This package connects them to Helm, to clusters and to the report.
package explore

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

// Cells explores the charts of the planned cells, and writes the report. A budget of 0 sets no bound.
// The cells are those of all shards, since a shard takes a part of every chart's settings.
func Cells(ctx context.Context, cells []spec.Cell, o run.Options, budget time.Duration) (report.Report, error) {
	session, err := run.Open(ctx, cells, o)
	if err != nil {
		return report.Report{}, err
	}
	began, subjects := time.Now(), bySubject(cells)
	results := make([][]report.Cell, len(subjects))
	workers := max(1, o.Parallel)
	var group errgroup.Group
	var indexes atomic.Int64
	group.SetLimit(workers)
	for i, subject := range subjects {
		group.Go(func() error {
			e := &exploration{session: session, options: o, cells: subject, indexes: &indexes}
			if budget > 0 {
				// What one chart leaves of its share goes to those after it.
				turns := (len(subjects) - i + workers - 1) / workers
				e.deadline = time.Now().Add((budget - time.Since(began)) / time.Duration(turns))
			}
			results[i] = e.explore(ctx)
			return nil
		})
	}
	_ = group.Wait() // Each exploration has put its errors into its cells.
	r := &session.Report
	r.Cells = slices.Concat(results...)
	r.Plan.Cells = len(subjects) * r.Plan.Shards
	r.Release = false
	r.Required = report.Requirement{} // Only `run` qualifies a release.
	err = session.Close()
	return *r, err
}

// Check refuses a provider whose cluster is not Seatrial's own.
func Check(provider string, can spec.Capabilities) error {
	if !can.Can(spec.Disposable) {
		return fmt.Errorf("--provider %s: explore turns on every switch of a chart, so it needs a cluster that may be harmed", provider)
	}
	return nil
}

// bySubject groups the cells that differ only in their scenario.
func bySubject(cells []spec.Cell) (subjects [][]spec.Cell) {
	places := map[spec.Key]int{}
	for _, c := range cells {
		key := spec.Key{Addon: c.Addon, Kubernetes: c.Kubernetes.String(), Installer: c.Key().Installer}
		if _, known := places[key]; !known {
			places[key] = len(subjects)
			subjects = append(subjects, nil)
		}
		subjects[places[key]] = append(subjects[places[key]], c)
	}
	return subjects
}
