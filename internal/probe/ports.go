package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// dialServices connects to each TCP port of the add-on's Services, at each Ready pod behind it.
// A port that has answered is not dialled again, unless that has to hold throughout.
func (c *Check) dialServices(ctx context.Context, e *evidence.Evidence) error {
	endpoints := e.Endpoints()
	dials := make([]evidence.Dial, len(endpoints))
	var pending []int
	for i, endpoint := range endpoints {
		last, tried := c.facts.Dial(endpoint)
		done := tried && last.Error == "" && c.facts.Hold.IsZero()
		if dials[i] = last; !done && (c.due(fmt.Sprint(endpoint)) || !tried) {
			pending = append(pending, i)
		}
	}
	err := inParallel(len(pending), func(k int) (err error) {
		dials[pending[k]], err = c.dial(ctx, endpoints[pending[k]])
		return err
	})
	c.facts.Dials = dials
	if slices.ContainsFunc(dials, evidence.Dial.Refused) || len(c.facts.Unbacked) > 0 {
		c.trial.Recorder.Inspect(ctx)
	}
	return err
}

func (c *Check) dial(ctx context.Context, endpoint evidence.Endpoint) (evidence.Dial, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := c.trial.Cluster.Dial(ctx, endpoint.IP, endpoint.TargetPort)
	if failed, ok := errors.AsType[*cluster.ConnectError](err); ok {
		return evidence.Dial{Endpoint: endpoint, Error: failed.Error(), Hung: failed.Hung}, nil
	} else if err != nil {
		return evidence.Dial{}, err
	}
	return evidence.Dial{Endpoint: endpoint}, conn.Close()
}

// findUnbacked lists the Services with ports and no selector that neither the package nor a program has given an endpoint.
func (c *Check) findUnbacked(ctx context.Context, e *evidence.Evidence) error {
	if !e.Can(spec.RunsPods) || !c.due("unbacked") {
		return nil
	}
	c.facts.Unbacked = nil
	for _, s := range e.Services {
		aliased := s.IP == "" && !s.Headless
		if len(s.Selector) == 0 && len(s.Targets) > 0 && !aliased && c.lacksEndpoints(ctx, s.Ref) {
			c.facts.Unbacked = append(c.facts.Unbacked, s.Ref)
		}
	}
	return nil
}

// lacksEndpoints reports false where the cluster does not say. EndpointSlices are served as v1 from 1.21, and mirror all Endpoints.
func (c *Check) lacksEndpoints(ctx context.Context, service evidence.Ref) bool {
	options := metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name}
	list, err := c.trial.Cluster.Client.DiscoveryV1().EndpointSlices(service.Namespace).List(ctx, options)
	if err != nil {
		c.trial.Omit(evidence.Omission{What: "the endpoints of " + service.String(), Why: "it has no selector, and " + err.Error()})
		return false
	}
	return !slices.ContainsFunc(list.Items, func(slice discoveryv1.EndpointSlice) bool { return len(slice.Endpoints) > 0 })
}
