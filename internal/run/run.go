// Package run takes cells to their verdicts. The command line and the Ginkgo suite are two fronts on it.
package run

import (
	"context"
	"errors"
	"os"
	"time"

	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// ErrUsage marks a wrong option, which is found before any cluster starts.
var ErrUsage = errors.New("wrong usage")

// Access is the way into a cell's cluster.
type Access struct {
	Config *rest.Config
	// Kubeconfig is a file's path, and Namespace the add-on's.
	Kubeconfig, Namespace string
}

// An Observer follows a run. It is called from many goroutines, and Done exactly once for each cell.
type Observer interface {
	Step(index int, cell spec.Cell, what string)
	Done(index int, result report.Cell)
}

// Cells runs cells and writes the report. When ctx ends, the cells that have not finished are errors.
func Cells(ctx context.Context, cells []spec.Cell, o Options) (report.Report, error) {
	s, err := Open(ctx, cells, o)
	if err != nil {
		return report.Report{}, err
	}
	s.environment.forecast(&s.Report, cells)
	s.Report.Cells = make([]report.Cell, len(cells))
	(&batch{environment: s.environment, cells: cells, results: s.Report.Cells}).run(ctx)
	err = s.Close()
	return s.Report, err
}

// begin returns the report without its cells.
func (o Options) begin(cells []spec.Cell) (report.Report, error) {
	s := o.Selection
	r := report.Report{
		SchemaVersion: report.SchemaVersion, Seatrial: o.Version, Started: time.Now(),
		Profile: s.Profile, Release: s.Release(), ChangedSince: s.ChangedSince, Filtered: o.Filtered,
	}
	part, err := s.Part()
	if err != nil {
		return r, err
	}
	r.Plan = part
	r.Plan.Digest = planDigest(part)
	if r.Release {
		r.Required = requirement(s, cells)
	}
	return r, os.MkdirAll(o.Out, 0o755)
}

func seconds(d time.Duration) float64 { return d.Round(100 * time.Millisecond).Seconds() }
