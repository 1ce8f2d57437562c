package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// ErrUnreachable marks an existing cluster that does not answer.
var ErrUnreachable = errors.New("the cluster does not answer")

// Plan returns the cells of the selection, which it first fits to the provider: an existing cluster has one version.
func (o *Options) Plan() ([]spec.Cell, error) {
	o.Selection.Candidate = o.NodeImage != "" || o.APIBinaries != "" || o.Provider == cluster.Existing
	if o.Provider != cluster.Existing {
		return spec.Plan(o.Selection)
	}
	minor, err := cluster.MinorOf(o.Context)
	if errors.Is(err, cluster.ErrContext) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("--context %s: %w: %w", o.Context, ErrUnreachable, err)
	}
	own := versions.Release{Minor: minor}.String()
	asked := o.Selection.Kubernetes
	o.Selection.Kubernetes = cmp.Or(asked, own)
	cells, err := spec.Plan(o.Selection)
	if err == nil && slices.ContainsFunc(cells, func(c spec.Cell) bool { return c.Kubernetes.Minor != minor }) {
		return nil, fmt.Errorf("--k8s %s: the cluster of --context %s runs %s and nothing else", asked, o.Context, own)
	}
	return cells, err
}

// unfit says why a cell has no place on an existing cluster, if it has none.
func (o Options) unfit(cell spec.Cell) string {
	switch {
	case o.Provider != cluster.Existing:
	case cell.Scenario.Injects():
		return "Seatrial injects no fault into an existing cluster"
	case cell.Scenario.Cluster.Key() != "":
		return "the scenario needs a cluster of its own shape"
	}
	return ""
}
