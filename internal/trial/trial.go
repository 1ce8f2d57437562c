// Package trial holds the state of one add-on on one cluster: what is installed, whose each object is,
// and the evidence so far. Steps, faults and probes all work on a Trial.
package trial

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/record"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Subject is what a trial installs.
type Subject struct {
	Cell spec.Cell
	// Current is the release under test, or a prerequisite. Previous is nil without an upgradeFrom.
	Current, Previous *install.Package
	// Later are the further older releases of a chain, which come between the two.
	Later        []*install.Package
	Prerequisite bool
	// Public, if set, resolves an image without the user's credentials.
	Public func(ctx context.Context, ref string) (digest string, err error)
}

// An Installation is a package together with the render of it that went into the cluster.
type Installation struct {
	Package *install.Package
	Render  install.Render
}

// A Trial takes one step at a time. Only Evidence, Update, Omit and Omissions may be called while a step runs.
type Trial struct {
	Subject
	Cluster  *cluster.Cluster
	Recorder *record.Recorder
	Redactor *redact.Redactor
	Objects  Client
	Owners   Owners

	// target says where the add-on goes, and installed what went there last.
	target    install.Target
	installed Installation
	// before lists the cluster's objects before the first install.
	before cluster.Inventory
	// smoke lists the smoke workload's objects that are in the cluster.
	smoke []Object
	// deleted lists what steps have deleted since the last install, and has not been seen to go.
	deleted []Object

	images   imageIndex
	commands commands

	mu    sync.Mutex
	facts evidence.Evidence
}

// Start begins to record on a cluster.
func Start(ctx context.Context, c *cluster.Cluster, subject Subject, redactor *redact.Redactor) (*Trial, error) {
	t := &Trial{
		Subject: subject, Cluster: c, Redactor: redactor, Objects: NewClient(c, redactor),
		target: subject.Current.Target(c.Config), installed: Installation{Package: subject.Current},
	}
	t.target.NoPods = !c.Can(spec.RunsPods)
	t.target.Downloading = c.Mirror.Busy
	t.target.Run = func(ctx context.Context, command *spec.Command) (evidence.Test, error) {
		return t.runWithAccess(ctx, command, "")
	}
	t.facts.Addon = evidence.Addon{
		Release: t.target.Release, Namespace: t.target.Namespace, Intercepts: subject.Cell.Intercepts, Prerequisite: subject.Prerequisite,
	}
	t.facts.Domain = subject.Cell.Shape.Domain
	if subject.Cell.Shape.Managed && !subject.Prerequisite {
		t.target.VersionSuffix = cluster.ManagedSuffix
	}
	if !c.Can(spec.Disposable) {
		t.Owners.shared = true
		ctx = context.WithoutCancel(ctx) // an interrupted cell still has to see its smoke workload go
	}
	var err error
	if t.Recorder, err = record.Start(ctx, c, redactor, t.Owners.Of); err != nil {
		return nil, fmt.Errorf("watch the cluster: %w", err)
	}
	return t, nil
}

// Evidence returns all that is known now.
func (t *Trial) Evidence(ctx context.Context) *evidence.Evidence {
	troubles := t.Cluster.Mirror.Troubles()
	t.mu.Lock()
	t.facts.Troubles = append(t.facts.Troubles, troubles...)
	e := t.facts
	e.Operations = slices.Clone(e.Operations)
	e.Faults = slices.Clone(e.Faults)
	e.Troubles = slices.Clone(e.Troubles)
	e.Omissions = slices.Clone(e.Omissions)
	t.mu.Unlock()
	t.Recorder.Fill(&e)
	e.Images = t.resolveImages(ctx, &e)
	return &e
}

// Update changes the part of the evidence that comes from steps, and not from watching the cluster.
func (t *Trial) Update(change func(*evidence.Evidence)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.facts)
}

// Omit records that a part of the scenario was not exercised.
func (t *Trial) Omit(omission evidence.Omission) {
	t.Update(func(e *evidence.Evidence) {
		if !slices.Contains(e.Omissions, omission) {
			e.Omissions = append(e.Omissions, omission)
		}
	})
}

// Omissions lists what Omit has recorded.
func (t *Trial) Omissions() []evidence.Omission {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.facts.Omissions)
}

// Await watches the evidence until done holds. It reports false if the add-on's timeout passes first.
func (t *Trial) Await(ctx context.Context, done func(*evidence.Evidence) bool) (bool, error) {
	deadline := time.After(t.target.Timeout)
	for !done(t.Evidence(ctx)) {
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-deadline:
			return false, nil
		case <-time.After(250 * time.Millisecond):
		}
	}
	return true, nil
}

// UnderTest reports whether a package is the release under test, and not a prerequisite or an older release.
func (t *Trial) UnderTest(pkg *install.Package) bool {
	return !t.Prerequisite && (pkg == t.Current || t.Cell.SameRelease)
}

// Package returns the release that a step names: "previous", an entry of upgradeFrom, or with no name the one under test.
func (t *Trial) Package(name string) *install.Package {
	if i := slices.IndexFunc(t.Later, func(p *install.Package) bool { return p.Release.Entry == name }); i >= 0 {
		return t.Later[i]
	}
	if name == "" || t.Previous == nil {
		return t.Current
	}
	return t.Previous
}

// Existed reports whether an object was there before the first install.
func (t *Trial) Existed(uid types.UID) bool {
	_, existed := t.before[uid]
	return existed
}

// AsPrerequisite runs install, which puts a prerequisite into a namespace. Nothing that it makes counts as the add-on's.
func (t *Trial) AsPrerequisite(namespace string, install func() error) error {
	t.Owners.change(func(o *Owners) {
		o.paused = true
		o.prerequisites = append(o.prerequisites, namespace)
	})
	defer t.Owners.Pause(false)
	defer t.Recorder.ForgetExits()
	return install()
}

// Target says where the add-on goes.
func (t *Trial) Target() install.Target { return t.target }

// Installed is what went in last.
func (t *Trial) Installed() Installation { return t.installed }

// Smoke lists the smoke workload's objects that are in the cluster.
func (t *Trial) Smoke() []Object { return t.smoke }

// BeginInstall makes way for an install. An empty release name or namespace stays as it is.
func (t *Trial) BeginInstall(ctx context.Context, release, namespace string, via install.Installer) (err error) {
	t.target.Release = cmp.Or(release, t.target.Release)
	t.target.Namespace = cmp.Or(namespace, t.target.Namespace)
	t.target.Via = via
	t.target.Values = nil
	if t.before == nil {
		if t.before, err = t.Cluster.Inventory(ctx); err != nil {
			return err
		}
	}
	return t.ForceNamespaces(ctx)
}

// SetValues lays an upgrade's values over the add-on's, until the next install or upgrade.
func (t *Trial) SetValues(values map[string]any) { t.target.Values = values }

// SetInstalled notes what is in the cluster, or about to go in.
func (t *Trial) SetInstalled(next Installation) { t.installed = next }

// MoveTo takes another namespace for the add-on's.
func (t *Trial) MoveTo(namespace string) {
	t.target.Namespace = namespace
	t.Owners.SetHome(namespace)
	t.Update(func(e *evidence.Evidence) { e.Addon.Namespace = namespace })
}

// AddSmoke notes an object of the smoke workload that has been created.
func (t *Trial) AddSmoke(o Object) { t.smoke = append(t.smoke, o) }

// ForgetDeleted asks about each object that a step has deleted, and forgets those that are gone.
func (t *Trial) ForgetDeleted(gone func(Object) bool) { t.deleted = slices.DeleteFunc(t.deleted, gone) }

// SmokeWorkload is the one for the release that is installed, or nil.
func (t *Trial) SmokeWorkload() *spec.Smoke { return t.installed.Package.Release.Smoke }
