package install

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/kube"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
)

// sync applies a render as Argo CD does. It cannot tell an install from an upgrade, so it runs the hooks of both
// each time: those before, then CRDs, then the rest, and once that is healthy, those after.
func (p *Package) sync(s *session, t Target, documents []Document) error {
	var before, crds, rest, after []Document
	for _, d := range documents {
		switch {
		case d.Problem != "":
			return fmt.Errorf("error validating data: %s %s", d.File, d.Problem)
		case len(d.Hooks) == 0 && len(d.Defines) > 0:
			crds = append(crds, d)
		case len(d.Hooks) == 0:
			rest = append(rest, d)
		}
		if d.IsHook("pre-install", "pre-upgrade") {
			before = append(before, d)
		}
		if d.IsHook("post-install", "post-upgrade") {
			after = append(after, d)
		}
	}
	g := syncer{session: s, target: t, client: kube.New(s), serverSide: p.Release.ServerSide}
	for _, phase := range []func() error{
		s.createNamespace,
		func() error { return g.hooks(before) },
		func() error { return g.apply(crds) },
		func() error { return s.awaitKinds(crds) },
		func() error { return g.apply(inOrder(rest)) },
		func() error { return g.awaitIf(len(after) > 0 && !t.NoPods, rest, g.client.Wait) },
		func() error { return g.hooks(after) },
	} {
		if err := phase(); err != nil {
			return err
		}
	}
	return nil
}

type syncer struct {
	session    *session
	target     Target
	client     *kube.Client
	serverSide bool
}

func (g syncer) apply(documents []Document) error {
	if len(documents) == 0 {
		return nil
	}
	files, err := asFiles(documents)
	if err != nil {
		return err
	}
	return g.session.apply(files, g.serverSide, true)
}

// hooks makes each hook anew and waits for it, and then deletes those that ask for that.
func (g syncer) hooks(documents []Document) error {
	var spent []Document
	for _, d := range inOrder(documents) {
		hook := []Document{d}
		policy := cmp.Or(d.Object.GetAnnotations()[release.HookDeleteAnnotation], string(release.HookBeforeHookCreation))
		if strings.Contains(policy, string(release.HookBeforeHookCreation)) && len(d.Defines) == 0 {
			if err := errors.Join(g.session.delete(hook), g.awaitIf(true, hook, g.client.WaitForDelete)); err != nil {
				return err
			}
		}
		if err := g.apply(hook); err != nil {
			return err
		}
		if err := g.awaitIf((d.Kind == "Job" || d.Kind == "Pod") && !g.target.NoPods, hook, g.client.WatchUntilReady); err != nil {
			return fmt.Errorf("hook %s: %w", d.Ref, err)
		}
		if strings.Contains(policy, string(release.HookSucceeded)) && len(d.Defines) == 0 {
			spent = append(spent, d)
		}
	}
	return g.session.delete(spent)
}

func (g syncer) awaitIf(needed bool, documents []Document, await func(kube.ResourceList, time.Duration) error) error {
	if !needed || len(documents) == 0 {
		return nil
	}
	files, err := asFiles(documents)
	if err != nil {
		return err
	}
	var stream strings.Builder
	for _, f := range files {
		stream.WriteString(f.text)
	}
	resources, err := g.client.Build(strings.NewReader(stream.String()), false)
	if err != nil {
		return err
	}
	return await(resources, g.target.Timeout)
}

// inOrder sorts by hook weight, and then by kind as Helm does, with the kinds that it does not know last.
func inOrder(documents []Document) []Document {
	weight := func(d Document) int {
		n, _ := strconv.Atoi(d.Object.GetAnnotations()[release.HookWeightAnnotation]) // Helm takes anything else for 0 too
		return n
	}
	rank := func(d Document) uint { return uint(slices.Index(releaseutil.InstallOrder, d.Kind)) }
	return slices.SortedStableFunc(slices.Values(documents), func(a, b Document) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(rank(a), rank(b)))
	})
}

func asFiles(documents []Document) ([]file, error) {
	var files []file
	for _, d := range documents {
		text, err := d.Object.MarshalJSON()
		if err != nil {
			return nil, err
		}
		files = append(files, file{d.File, string(text)})
	}
	return files, nil
}
