// Package record watches a cluster while a cell runs, and turns what it sees into evidence.
package record

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/versions"
)

// A Recorder records one add-on in one cluster. All that was there when it started is taken for the cluster's.
type Recorder struct {
	cluster  *cluster.Cluster
	redactor *redact.Redactor
	ctx      context.Context //nolint:containedctx // the life of its watches
	stop     func()
	changed  chan struct{}

	mu        sync.Mutex
	started   time.Time
	stopWatch context.CancelFunc
	// claim says whose a new object is. It is nil until the objects that were there before have been seen.
	claim    func(evidence.Ref) evidence.Role
	objects  map[types.UID]*object
	events   map[types.UID]event
	changes  []evidence.Change
	progress time.Time
	logs     map[string]string
	audit    audit
	// earlier has the versions of the events that were there before, which a reused cluster keeps.
	earlier map[types.UID]string
	// secrets has the last write to each Secret, and inspected is when the containers were last looked at.
	secrets   map[evidence.Ref]write
	inspected time.Time
	// fault is the first panic in a watch, after which the evidence is not to be trusted.
	fault error
}

func newRecorder(ctx context.Context, c *cluster.Cluster, redactor *redact.Redactor) *Recorder {
	return &Recorder{
		cluster: c, redactor: redactor, ctx: ctx, changed: make(chan struct{}, 1), started: time.Now(),
		objects: map[types.UID]*object{}, events: map[types.UID]event{}, earlier: map[types.UID]string{}, logs: map[string]string{},
		secrets: map[evidence.Ref]write{},
		audit: audit{
			calls: map[callKey]*evidence.Call{}, creators: map[creation]evidence.Ref{}, writers: map[evidence.Ref]evidence.Ref{},
			rounds: map[*evidence.Call]time.Time{}, watchers: map[schema.GroupResource]map[evidence.Ref]bool{}, streaks: map[streakKey]*streak{},
		},
	}
}

// Start begins to record. claim says whose each new object is, unless it has an owner, whose role it shares.
func Start(ctx context.Context, c *cluster.Cluster, redactor *redact.Redactor, claim func(evidence.Ref) evidence.Role) (*Recorder, error) {
	ctx, cancel := context.WithCancel(ctx)
	r := newRecorder(ctx, c, redactor)
	stopAudit := c.Audit(r.auditLine)
	r.stop = func() { cancel(); stopAudit() }
	if err := r.Rewatch(); err != nil {
		r.Stop()
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.claim = claim
	r.changes = nil
	go wait.UntilWithContext(ctx, r.inspectIfAmiss, time.Second)
	return r, nil
}

// Stop ends the watches.
func (r *Recorder) Stop() { r.stop() }

// ForgetExits excuses what the cluster's own pods have done so far, such as a prerequisite's restarts on its way up.
func (r *Recorder) ForgetExits() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.started = time.Now()
}

// Rediscover reads what the API server serves now that it runs another release, and watches anew.
func (r *Recorder) Rediscover(ctx context.Context, release versions.Kubernetes) error {
	r.mu.Lock() // Fill reads what Discover writes
	err := r.cluster.Discover(ctx, release)
	// Discovery lists the add-on's kinds too by now, and those come and go.
	r.cluster.Served = slices.DeleteFunc(r.cluster.Served, r.isExtension)
	r.mu.Unlock()
	if err != nil {
		return err
	}
	return r.Rewatch()
}

// guarded runs work for a watch, with the lock held. A panic there would otherwise end the process.
func (r *Recorder) guarded(work func() error) (err error) {
	panicked := rescue.Do(func() error { err = work(); return nil })
	r.fault = cmp.Or(r.fault, panicked)
	return err
}

// Err says why the recording can no longer be trusted, if it cannot.
func (r *Recorder) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return cmp.Or(r.fault, r.cluster.AuditError())
}

// Changed signals that something has happened since it was last read.
func (r *Recorder) Changed() <-chan struct{} { return r.changed }

func (r *Recorder) signal() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// Fill sets the parts of e that come from watching the cluster.
func (r *Recorder) Fill(e *evidence.Evidence) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cluster.Mirror.Busy() {
		r.progress = time.Now()
	}
	e.Now = time.Now()
	e.Minor = r.cluster.Minor
	e.Progress = r.progress
	e.Capabilities = r.cluster.Capabilities
	e.Served = slices.Clone(r.cluster.Served)
	e.NamePrefixes = map[string]string{}
	for _, o := range r.sorted() {
		r.add(e, o)
		if o.namePrefix != "" && !o.initial {
			e.NamePrefixes[o.ref.String()] = o.namePrefix
		}
	}
	e.Events, e.Stalls = r.relevantEvents()
	e.Calls = r.addonCalls(e)
	e.AbsentServices = r.absentServices(e.Latest().Documents)
	e.Rewrites = r.rewrites(e)
	if err := r.cluster.AuditError(); err != nil {
		e.Troubles = append(e.Troubles, err.Error())
	}
}

// Record returns what is to be written beside the evidence.
func (r *Recorder) Record(e *evidence.Evidence) evidence.Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return evidence.Record{Evidence: e, Changes: slices.Clone(r.changes), Audit: slices.Clone(r.audit.lines), Logs: maps.Clone(r.logs)}
}

// Intrusive reports whether the add-on has run a pod that could have changed a node.
func (r *Recorder) Intrusive() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.has(func(o *object) bool {
		return o.intrusive && !r.top(o).initial && o.ref.Namespace != cluster.StorageNamespace
	})
}
