package evidence

import (
	"time"

	"github.com/seatrial/seatrial/internal/lists"
)

// An Outage is an unbroken run of dry runs that were refused during an upgrade, because a webhook could not be called.
type Outage struct {
	// Request is the first of them. Its purpose is ForEveryday if anybody might send it.
	Request Request `json:"request"`
	// Webhook is the one that the first refusal names.
	Webhook Webhook   `json:"webhook"`
	Last    time.Time `json:"last"`
	Count   int       `json:"count"`
	// Unserved counts the refusals at which no Ready pod stood behind the webhook's Service.
	Unserved int `json:"unserved,omitempty"`
	// Over is set once the request has gone through again.
	Over bool `json:"over,omitempty"`
}

// ReadyBehind lists the add-on's Ready pods that a Service selects, and that nobody has deleted.
func (e *Evidence) ReadyBehind(ref Ref) []Pod {
	service, _ := e.Service(ref)
	return lists.Filter(e.Pods, func(p Pod) bool { return p.Ready && p.Live() && service.Selects(p.Namespace, p.Labels) })
}
