package evidence

import (
	"net/netip"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/lists"
)

// Activity is what a container's processes were seen to do, from its node.
type Activity struct {
	// Since is when Seatrial began to look, and Busy when it last saw them compute or open a port.
	Since time.Time `json:"since"`
	Busy  time.Time `json:"busy,omitzero"`
	// Sockets are the TCP addresses that they listen on.
	Sockets []netip.AddrPort `json:"sockets,omitempty"`
}

// Silent reports whether the container was seen to listen on nothing.
func (c Container) Silent() bool { return c.Activity != nil && len(c.Activity.Sockets) == 0 }

// Sockets lists what the pod's containers were seen to listen on. known is set if each one that runs was looked at.
func (p Pod) Sockets() (sockets []netip.AddrPort, known bool) {
	for _, c := range p.Containers {
		if c.Activity != nil {
			sockets = append(sockets, c.Activity.Sockets...)
			known = true
		} else if !c.Running.IsZero() {
			return nil, false
		}
	}
	return sockets, known
}

// Listens reports whether one of the pod's sockets takes connections to a port from outside the pod.
func (p Pod) Listens(port int32) bool {
	sockets, _ := p.Sockets()
	return slices.ContainsFunc(sockets, func(s netip.AddrPort) bool { return int32(s.Port()) == port && !s.Addr().IsLoopback() })
}

// A ProbeResult is the outcome of making a container's liveness probe.
type ProbeResult string

// The results.
const (
	ProbePassed ProbeResult = "passed"
	// ProbeRefused is a port that takes no connection, and ProbeNotFound an HTTP server that does not know the path.
	ProbeRefused  ProbeResult = "refused"
	ProbeNotFound ProbeResult = "not-found"
	// ProbeFailed is any other failure.
	ProbeFailed ProbeResult = "failed"
	// ProbeBroken names a command or a port that the container does not have. The kubelet counts that as no failure.
	ProbeBroken ProbeResult = "broken"
	// ProbeUnknown says that Seatrial could not learn what the kubelet would get.
	ProbeUnknown ProbeResult = "unknown"
)

// Failure reports whether the kubelet would count the result against the container.
func (r ProbeResult) Failure() bool {
	return r == ProbeRefused || r == ProbeNotFound || r == ProbeFailed
}

// A Liveness is Seatrial's last attempt at a container's liveness probe.
type Liveness struct {
	Pod       Ref         `json:"pod"`
	Container string      `json:"container"`
	At        time.Time   `json:"at"`
	Result    ProbeResult `json:"result"`
	// Error says what was asked, and what came of it.
	Error string `json:"error,omitempty"`
	// FailingSince is the first of an unbroken row of failures, which goes on across the container's runs.
	FailingSince time.Time `json:"failingSince,omitzero"`
	// PassingSince is the first of such a row of successes.
	PassingSince time.Time `json:"passingSince,omitzero"`
}

// LivenessOf finds the step's last attempt at a container's liveness probe. Its Result is empty if there was none.
func (c Check) LivenessOf(p Pod, container Container) Liveness {
	// A StatefulSet gives the next pod the same name.
	last, _ := lists.Find(c.Liveness, func(l Liveness) bool {
		return l.Pod == p.Ref && l.Container == container.Name && l.At.After(p.Created)
	})
	return last
}
