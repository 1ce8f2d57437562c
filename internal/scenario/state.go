package scenario

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/probe"
	"github.com/seatrial/seatrial/internal/reference"
	"github.com/seatrial/seatrial/internal/trial"
)

// A history is what the operations since the last install have shown of the releases.
type history struct {
	// clean has what each release renders for an install.
	clean map[*install.Package][]install.Document
	// applied has the last form in which each object went in.
	applied map[evidence.Ref]install.Document
}

// expectState tells the prober where an operation may leave the cluster unlike a clean install. Call it before the installer runs.
func (l *Live) expectState(ctx context.Context, op evidence.Operation, next trial.Installation) {
	if op.Action == evidence.Uninstall || op.BreaksOff || op.Withheld != "" || next.Render.Err != nil {
		l.prober.ExpectState(probe.State{})
		return
	}
	t, documents, event := l.Trial, l.placed(ctx, next.Render), op.Action
	if event == evidence.Install && next.Render.Revision > 1 {
		event = evidence.Upgrade // Helm takes up the release that is there.
	}
	if op.Action == evidence.Install || l.history.applied == nil {
		l.history = history{map[*install.Package][]install.Document{next.Package: documents}, map[evidence.Ref]install.Document{}}
		// Once the older release is in, `lookup` and .Release.IsInstall no longer answer as for a clean install.
		if next.Package != t.Current {
			l.history.clean[t.Current] = l.placed(ctx, t.Current.Render(ctx, t.Target()))
		}
	}
	state := probe.State{Of: probe.Release{Package: next.Package, Name: t.Target().Release, Namespace: t.Target().Namespace}}
	clean := l.history.clean[next.Package]
	if len(t.Target().Values) > 0 {
		state.Of = probe.Release{} // These values have had no install.
	}
	if clean == nil || len(t.Target().Values) > 0 {
		clean = documents
	}
	for _, d := range documents {
		if len(d.Hooks) == 0 || runsAt(d, event) {
			l.history.applied[d.Ref] = d
		}
	}
	namespace := next.Package.DefaultNamespace(t.Target().Namespace)
	state.Uses = install.Graph(slices.Concat(documents, notIn(clean, documents)), namespace).Uses()
	state.Suspects = slices.Concat(
		l.history.lacking(clean, documents, state, install.Graph(clean, namespace).Uses()), l.history.superseded(clean, documents))
	l.prober.ExpectState(state)
}

// placed returns the objects of a render that an operation may put in, each with the namespace that it will have.
func (l *Live) placed(ctx context.Context, render install.Render) []install.Document {
	documents := slices.Clone(render.Documents)
	for i, d := range l.place(ctx, render) {
		documents[i].Document = d
	}
	return lists.Filter(documents, func(d install.Document) bool { return d.Object != nil && d.Name != "" && !d.Test() })
}

func notIn(documents, others []install.Document) []install.Document {
	there := map[evidence.Ref]bool{}
	for _, d := range others {
		there[d.Ref] = true
	}
	return lists.Filter(documents, func(d install.Document) bool { return !there[d.Ref] })
}

func runsAt(hook install.Document, event evidence.Action) bool {
	return hook.IsHook("pre-"+string(event), "post-"+string(event), "PreSync", "Sync", "PostSync")
}

// annotated reports whether an annotation of Helm's or Argo CD's has a word in it.
func annotated(d install.Document, name, word string) bool {
	for key, value := range d.Object.GetAnnotations() {
		if strings.HasSuffix(key, "/"+name) && strings.Contains(strings.ToLower(value), word) {
			return true
		}
	}
	return false
}

func suspect(d install.Document, how evidence.Departure, parts []string) evidence.Divergence {
	return evidence.Divergence{Object: d.Ref, How: how, Parts: parts, File: d.File, Line: d.Line, Hooks: d.Hooks}
}

// lacking lists what a clean install has, and an operation that succeeds can still leave out.
func (h history) lacking(clean, now []install.Document, state probe.State, cleanUses []evidence.Reference) (found []evidence.Divergence) {
	dropped := lists.Map(notIn(clean, now), func(d install.Document) evidence.Ref { return d.Ref })
	for _, d := range clean {
		users := state.UsersOf(d.Ref)
		needed := slices.ContainsFunc(users, func(r evidence.Reference) bool { return r.Vital && r.From.Serves() })
		stays := len(d.Hooks) == 0 || runsAt(d, evidence.Install) && !annotated(d, "hook-delete-policy", "succeeded")
		// CRDs have rules of their own.
		if d.Kind == "Job" || d.Kind == "Pod" || len(d.Defines) > 0 || !stays && !needed {
			continue
		}
		// What only a Job of the install uses, or whose name changes with the revision, is meant to go.
		spent := len(users) == 0 && slices.ContainsFunc(cleanUses, func(r evidence.Reference) bool { return r.To.Is(d.Ref) })
		if len(d.Hooks) > 0 || slices.Contains(dropped, d.Ref) && !spent {
			found = append(found, suspect(d, evidence.Absent, nil))
		}
		if keys := h.keysAtRisk(d, users); len(keys) > 0 {
			found = append(found, suspect(d, evidence.Incomplete, keys))
		}
		if paths := h.outdated(d, now); len(paths) > 0 {
			found = append(found, suspect(d, evidence.Outdated, paths))
		}
	}
	return found
}

// keysAtRisk lists the keys that a workload asks for, and those that did not go in. A program may well remove any other.
func (h history) keysAtRisk(d install.Document, users []evidence.Reference) []string {
	if !d.HasKeys() {
		return nil
	}
	applied, wentIn := h.applied[d.Ref]
	return lists.Filter(reference.Keys(d.Object), func(key string) bool {
		asked := slices.ContainsFunc(users, func(r evidence.Reference) bool { return r.Vital && slices.Contains(r.Parts, key) })
		return asked || wentIn && !slices.Contains(reference.Keys(applied.Object), key)
	})
}

// outdated lists the fields in which a hook that has not run is still that of another release. Secrets and CAs always vary.
func (h history) outdated(d install.Document, now []install.Document) (paths []string) {
	applied, wentIn := h.applied[d.Ref]
	ran := slices.ContainsFunc(now, func(other install.Document) bool { return other.Object == applied.Object })
	if !wentIn || ran || len(d.Hooks) == 0 || d.Kind == "Secret" {
		return nil
	}
	for _, difference := range install.Differences([]install.Document{applied}, []install.Document{d}) {
		paths = lists.Filter(difference.Paths, func(path string) bool {
			return !strings.Contains(path, "metadata.") && !strings.HasSuffix(path, ".caBundle")
		})
	}
	return paths
}

// superseded lists the objects of other releases that go on acting if they are left.
func (h history) superseded(clean, now []install.Document) (found []evidence.Divergence) {
	for _, d := range notIn(slices.Collect(maps.Values(h.applied)), slices.Concat(clean, now)) {
		if d.Acts() && !annotated(d, "resource-policy", "keep") {
			found = append(found, suspect(d, evidence.Superseded, nil))
		}
	}
	slices.SortFunc(found, func(a, b evidence.Divergence) int { return strings.Compare(a.Object.String(), b.Object.String()) })
	return found
}
