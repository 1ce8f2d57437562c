package gitops

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/lists"
)

// waveDelay is the least time that Argo CD leaves controllers between two waves.
// See https://github.com/argoproj/argo-cd/blob/v3.5.1/controller/sync.go
const waveDelay = 2 * time.Second

// sync is one sync operation. Like a manual one, it is not tried again.
func (c cluster) sync(render install.Render) error {
	documents, err := c.checkKinds(render.Documents)
	if err != nil {
		return err
	}
	render.Documents = documents
	shipsNamespace := slices.ContainsFunc(Resources(render.Documents), func(d install.Document) bool {
		return isNamespace(d) && d.Name == c.Namespace
	})
	if !shipsNamespace {
		if err := c.CreateNamespace(); err != nil {
			return err
		}
	}
	waves := plan(render, c.Namespace)
	applied, err := c.runWaves(lists.Filter(waves, func(w wave) bool { return w.phase != syncFail }))
	if err == nil {
		return c.delete(withPolicy(applied, hookSucceeded))
	}
	errs := []error{err, c.delete(withPolicy(applied, hookFailed))}
	// The SyncFail hooks all start at once, whatever their waves.
	var onFailure wave
	for _, w := range lists.Filter(waves, func(w wave) bool { return w.phase == syncFail }) {
		onFailure.apply = append(onFailure.apply, w.apply...)
	}
	_, err = c.runWaves([]wave{onFailure})
	return utilerrors.NewAggregate(append(errs, err))
}

// checkKinds is the dry run before a sync. Each kind must be served or defined in the render, unless an option waives that.
// It returns the documents that can be applied: without pods, no program will register a kind later.
func (c cluster) checkKinds(documents []install.Document) (possible []install.Document, _ error) {
	var errs []error
	crds := lists.Filter(documents, isCRD)
	for _, d := range documents {
		_, err := c.locate(d)
		defined := slices.ContainsFunc(crds, func(crd install.Document) bool { return defines(crd, d) })
		mayComeLater := meta.IsNoMatchError(err) && hasOption(d, "SkipDryRunOnMissingResource=true")
		switch {
		case err == nil, defined, len(slotsOf(d)) == 0, mayComeLater && !c.NoPods:
			possible = append(possible, d)
		case !mayComeLater:
			errs = append(errs, err)
		}
	}
	return possible, utilerrors.NewAggregate(errs)
}

// runWaves runs each wave once the one before is healthy, and returns the documents that it has got to.
func (c cluster) runWaves(waves []wave) (applied []install.Document, err error) {
	for i, w := range waves {
		applied = append(applied, w.apply...)
		if err := c.deleteAndWait(slices.Concat(w.prune, withPolicy(w.apply, beforeHookCreation))); err != nil {
			return applied, err
		}
		if err := c.apply(w.apply); err != nil {
			return applied, err
		}
		delay, last := time.After(waveDelay), i == len(waves)-1
		// The last wave is waited for only if it has a hook, and the only wave only for its hooks.
		awaited := w.apply
		if hooks := lists.Filter(w.apply, isHook); last && (len(hooks) == 0 || i == 0) {
			awaited = hooks
		}
		if err := c.awaitHealth(awaited); err != nil {
			return applied, err
		}
		c.Mapper.Reset() // a hook may have changed the APIs
		if !last && !c.NoPods {
			<-delay
		}
	}
	return applied, nil
}

// deleteApplication runs the PreDelete hooks, deletes the waves from the last to the first, and runs the PostDelete hooks.
func (c cluster) deleteApplication(documents []install.Document) error {
	documents = lists.Filter(documents, func(d install.Document) bool { return d.Object != nil })
	after := lists.Filter(documents, func(d install.Document) bool { return d.IsHook(postDelete) })
	if err := c.runDeleteHooks(lists.Filter(documents, func(d install.Document) bool { return d.IsHook(preDelete) })); err != nil {
		return err
	}
	deleted := lists.Filter(documents, func(d install.Document) bool {
		kept := hasOption(d, "Delete=false") || slices.Contains(listed(d, "helm.sh/resource-policy"), "keep")
		return !kept && !isCRD(d)
	})
	for i, number := range slices.Backward(waveNumbers(deleted)) {
		remove := c.deleteAndWait
		if i == 0 && len(after) == 0 {
			remove = c.delete // nothing waits for the end of it
		}
		if err := remove(lists.Filter(deleted, func(d install.Document) bool { return waveOf(d) == number })); err != nil {
			return err
		}
	}
	if err := c.runDeleteHooks(after); err != nil {
		return err
	}
	return c.delete(withPolicy(after, hookSucceeded))
}

// runDeleteHooks creates the hooks that are not there yet, all at once, and waits for them.
func (c cluster) runDeleteHooks(hooks []install.Document) error {
	for _, d := range byKind(hooks) {
		if err := c.createIfAbsent(d); err != nil {
			return err
		}
	}
	return c.awaitHealth(hooks)
}

func isHook(d install.Document) bool { return len(d.Hooks) > 0 }

func withPolicy(documents []install.Document, policy string) []install.Document {
	return lists.Filter(documents, func(d install.Document) bool { return deletedOn(d, policy) })
}
