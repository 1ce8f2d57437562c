package scenario

import "github.com/seatrial/seatrial/internal/spec"

func unknown(step spec.Step) bool { return step.Inject == spec.ClusterUpgraded }
