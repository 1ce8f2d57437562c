package trial

import (
	"cmp"
	"context"
	"slices"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
)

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
