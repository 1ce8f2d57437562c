package record

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/evidence"
)

const maxEvents = 2000

type event struct {
	evidence.Event
	about   types.UID
	version string
}

func (r *Recorder) seeEvent(u *unstructured.Unstructured, gone bool) error {
	if r.claim == nil {
		r.earlier[u.GetUID()] = u.GetResourceVersion()
	}
	if r.earlier[u.GetUID()] == u.GetResourceVersion() {
		return nil
	}
	known, seen := r.events[u.GetUID()]
	if gone || known.version == u.GetResourceVersion() || !seen && len(r.events) >= maxEvents {
		return nil
	}
	var e corev1.Event
	err := part(u, &e)
	r.events[u.GetUID()] = event{
		Event: evidence.Event{Warning: e.Type == corev1.EventTypeWarning, Reason: e.Reason, Message: e.Message, Last: time.Now()},
		about: e.InvolvedObject.UID, version: u.GetResourceVersion(),
	}
	return err
}

// relevantEvents lists the events of all recorded objects but the cluster's own, and of those the stalls. The oldest come first.
func (r *Recorder) relevantEvents() (events, stalls []evidence.Event) {
	for _, e := range slices.SortedFunc(maps.Values(r.events), func(a, b event) int { return a.Last.Compare(b.Last) }) {
		o := r.objects[e.about]
		if o == nil || r.top(o).gone {
			continue
		}
		e.Object = o.ref
		e.Owner = r.top(o).ref
		if r.top(o).role != evidence.RoleCluster {
			events = append(events, e.Event)
		} else if e.ProbeTimedOut() {
			stalls = append(stalls, e.Event)
		}
	}
	return events, stalls
}

// refusal is why a workload's last pod could not be created, unless it has had a new pod since.
func (r *Recorder) refusal(workload *object) string {
	var last event
	for _, e := range r.events {
		if o := r.objects[e.about]; e.Reason == "FailedCreate" && o != nil && r.top(o) == workload && e.Last.After(last.Last) {
			last = e
		}
	}
	// The event and the pod come through different watches, so allow for a second between them.
	newer := func(o *object) bool {
		return o.pod != nil && r.top(o) == workload && o.seen.After(last.Last.Add(-time.Second))
	}
	if last.Message == "" || r.has(newer) {
		return ""
	}
	return last.Message
}
