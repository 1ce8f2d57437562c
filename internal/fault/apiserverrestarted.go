package fault

import (
	"context"

	"github.com/seatrial/seatrial/internal/spec"
)

func init() { register(spec.APIServerRestarted, method{inject: restartAPIServer}) }

func restartAPIServer(ctx context.Context, in *injection) error {
	in.begin("the API server was killed, and came back")
	return in.Cluster.RestartAPIServer(ctx)
}
