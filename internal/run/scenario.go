package run

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/scenario"
	"github.com/seatrial/seatrial/internal/scenario/replay"
)

// execute runs a program, adds what it has shown to the cell's outcome, and writes its evidence.
// With SEATRIAL_RECORD set, it leaves a recording there too.
func (r *cellRun) execute(ctx context.Context, program scenario.Program, live *scenario.Live) error {
	dir := r.dir
	if program.Without != "" {
		dir = filepath.Join(dir, folderName("without-"+program.Without))
	}
	x := scenario.Execution{Program: program, Source: live, Observer: observer{r}}
	if r.onOpened != nil {
		if opened, ok := x.Open(ctx); ok {
			r.onOpened(r, live, opened)
		}
	}
	if os.Getenv("SEATRIAL_RECORD") == "" {
		return r.save(ctx, dir, live, x.Run(ctx))
	}
	recorder := replay.Record(live)
	x.Source = recorder
	unsaved := r.save(ctx, dir, live, x.Run(ctx))
	archive, unrecorded := recorder.Archive(r.cell.Scenario.Steps, r.redactor.JSON)
	return cmp.Or(unsaved, unrecorded, os.WriteFile(filepath.Join(dir, "recording.txtar"), archive, 0o644))
}

// save adds what a program has shown to the cell's outcome, and writes its evidence.
func (r *cellRun) save(ctx context.Context, dir string, live *scenario.Live, result scenario.Result) error {
	r.outcome = r.outcome.Then(result.Outcome)
	r.fail(r.checkBuild(ctx, live.Trial, result))
	r.noteCluster(live.Trial.Cluster)
	r.noteImages(live.Images())
	now := live.Evidence(ctx, false)
	for _, f := range now.Faults {
		r.span("fault", string(f.Kind), f.Start, cmp.Or(f.End, now.Now))
	}
	for _, p := range now.Pods {
		for _, c := range p.Containers {
			for _, exit := range c.Exits {
				if p.Role == evidence.RoleAddon && !exit.Finished.Before(r.start.Truncate(time.Second)) {
					r.span("restart", p.Name+" "+c.Name, exit.Finished, exit.Finished)
				}
			}
		}
	}
	return r.redactor.Write(dir, live.Record(cmp.Or(result.Judged, now)))
}

// An observer puts a scenario's steps into the cell's progress lines and onto its timeline.
type observer struct{ cell *cellRun }

func (o observer) Progress(what string) { o.cell.progress(what) }

func (o observer) StepDone(name string, start, end time.Time) { o.cell.span("step", name, start, end) }
