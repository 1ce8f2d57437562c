package probe

import (
	"context"
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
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
