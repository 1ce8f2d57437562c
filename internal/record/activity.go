package record

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

const (
	// inspectInterval is the least time between two looks at the containers, and staleActivity how long one of them counts.
	inspectInterval = 3 * time.Second
	staleActivity   = 12 * time.Second
	// usualStart is how long a pod may take to become Ready before the containers are looked at.
	usualStart = 12 * time.Second
	// busyShare is the part of a core above which a container is computing, and not only answering its probes.
	busyShare = 0.1
)

// A sample is the last look at one container.
type sample struct {
	evidence.Activity
	id  string
	at  time.Time
	cpu time.Duration
}

// A target is a running container to look at.
type target struct {
	pod       *object
	container evidence.Container
	id        string
}

// inspectIfAmiss looks at the add-on's containers if one of its pods is late or has exited.
// The probes call Inspect for other reasons, but none runs while an installer waits.
func (r *Recorder) inspectIfAmiss(ctx context.Context) {
	if r.amiss() {
		r.Inspect(ctx)
	}
}

func (r *Recorder) amiss() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.has(func(o *object) bool {
		if !r.isLiveAddonPod(o) || o.pod.Phase == "Succeeded" {
			return false
		}
		unsettled := !o.pod.Ready || time.Since(o.pod.ReadySince) < time.Minute
		return unsettled && exitsOf(o.pod) > 0 || !o.pod.Ready && time.Since(o.seen) > usualStart
	})
}

func (r *Recorder) isLiveAddonPod(o *object) bool {
	return o.pod != nil && o.pod.Live() && r.top(o).role == evidence.RoleAddon
}

// Inspect reads what the add-on's containers listen on and how much they compute, unless that was done a moment ago.
// What cannot be read stays unknown, and the judge then waits as it does on a cluster whose nodes are closed to it.
func (r *Recorder) Inspect(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, staleActivity)
	defer cancel()
	for node, targets := range r.dueTargets() {
		ids := lists.Map(targets, func(t target) string { return t.id })
		found, _ := r.cluster.Inspect(ctx, node, ids)
		r.mu.Lock()
		for _, t := range targets {
			if processes, ok := found[t.id]; ok {
				t.note(processes)
			}
		}
		r.mu.Unlock()
	}
}

// dueTargets lists the add-on's running containers by their node.
func (r *Recorder) dueTargets() map[string][]target {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.cluster.Can(spec.NodeAccess) || time.Since(r.inspected) < inspectInterval {
		return nil
	}
	r.inspected = time.Now()
	targets := map[string][]target{}
	for _, o := range r.objects {
		if !r.isLiveAddonPod(o) {
			continue
		}
		for _, c := range o.pod.Containers {
			if id := o.containerIDs[c.Name]; id != "" && !c.Running.IsZero() {
				targets[o.pod.Node] = append(targets[o.pod.Node], target{o, c, id})
			}
		}
	}
	return targets
}

func (t target) note(seen cluster.Processes) {
	now := time.Now()
	last := t.pod.samples[t.container.Name]
	next := sample{Activity: last.Activity, id: t.id, at: now, cpu: seen.CPU}
	next.Sockets = seen.Sockets
	opened := slices.ContainsFunc(seen.Sockets, func(s netip.AddrPort) bool { return !slices.Contains(last.Sockets, s) })
	computed := (seen.CPU - last.cpu).Seconds() > busyShare*now.Sub(last.at).Seconds()
	switch {
	case now.Sub(last.at) > staleActivity:
		next.Since = now
	case last.id == t.id && (computed || opened && len(t.container.Exits) == 0):
		next.Busy = now
	}
	t.pod.samples[t.container.Name] = next
}

// activity gives what was last seen of a container, unless that is long ago.
func (o *object) activity(container string) *evidence.Activity {
	last := o.samples[container]
	if time.Since(last.at) > staleActivity {
		return nil
	}
	return &last.Activity
}
