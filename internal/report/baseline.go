package report

import (
	"time"

	"github.com/seatrial/seatrial/internal/diagnose"
)

// A Comparison sorts failures by what an earlier run, the baseline, says of them.
type Comparison struct {
	// Started is when the baseline began.
	Started  time.Time `json:"started"`
	New      []Failure `json:"new"`
	Fixed    []Failure `json:"fixed"`
	Standing []Failure `json:"standing"`
}

// Against returns r with its failures sorted into new, fixed and standing ones. Its ExitCode is 1 only for new ones.
func (r Report) Against(baseline Report) Report {
	before := indexCells(baseline.Cells)
	r.Baseline = &Comparison{Started: baseline.Started, New: []Failure{}, Fixed: []Failure{}, Standing: []Failure{}}
	for _, c := range r.Cells {
		r.Baseline.add(c, before.counterpart(c))
	}
	return r
}

func (to *Comparison) add(now, before Cell) {
	roots, all := now.failures()
	oldRoots, oldAll := before.failures()
	earlier := len(to.New)
	for _, f := range roots {
		if f.among(oldAll) {
			to.Standing = append(to.Standing, now.failure(f))
		} else if now.Verdict == diagnose.Fail {
			to.New = append(to.New, now.failure(f))
		}
	}
	// A failure is fixed only if this run would have seen it.
	checksAsMuch := now.Verdict == diagnose.Pass || now.Provider == before.Provider || before.nodeless()
	stoppedAnew := now.Unfinished && len(to.New) > earlier
	if !now.Verdict.Judged() || !checksAsMuch || stoppedAnew {
		return
	}
	for _, f := range oldRoots {
		if !f.remainsIn(all) {
			to.Fixed = append(to.Fixed, now.failure(f))
		}
	}
}

// nodeless reports whether the cell ran on an API server alone.
func (c Cell) nodeless() bool { return c.Provider == "api" }
