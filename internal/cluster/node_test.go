package cluster

import (
	"context"
	"errors"
	"testing"
	"time"

	"sigs.k8s.io/kind/pkg/cluster/nodes"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

// A localNode runs its commands on this machine.
type localNode struct{ nodes.Node }

func (localNode) CommandContext(ctx context.Context, command string, args ...string) kindexec.Cmd {
	return kindexec.CommandContext(ctx, command, args...)
}

func TestANodesCommandThatIsCutOffSaysWhy(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := new(Cluster).run(ctx, localNode{}, "sleep", "30"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the error is %v", err)
	}
}
