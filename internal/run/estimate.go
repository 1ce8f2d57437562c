package run

import (
	"runtime"

	"github.com/seatrial/seatrial/internal/spec"
)

// Pace says how fast cells run on this machine. More of them than it has cores are no faster.
func (o Options) Pace() spec.Pace {
	const mostAtOnce = 12
	pace := spec.Pace{AtOnce: min(runtime.NumCPU(), mostAtOnce), Repeat: o.Repeat, WithoutPods: !o.provider().Can(spec.RunsPods)}
	switch {
	case !o.provider().Can(spec.Disposable):
		pace.AtOnce = 1
	case o.Parallel > 0:
		pace.AtOnce = min(runtime.NumCPU(), o.Parallel)
	}
	return pace
}
