// Package gitops installs a chart as Argo CD does: it renders it without the cluster, and applies the result.
package gitops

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

	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/helm"
	"github.com/seatrial/seatrial/internal/install/kubectl"
)

// Installer syncs a chart.
type Installer struct {
	// Helm renders it.
	Helm helm.Templater
}

// Name returns "gitops".
func (Installer) Name() string { return "gitops" }

// Version returns that of the kubectl which applies the render.
func (Installer) Version() string { return kubectl.Installer{}.Version() }

// Render is `helm template`.
func (i Installer) Render(s *install.Session, p *install.Package) install.Render {
	render := i.Helm.Template(s, p)
	render.Installer = i
	return render
}

// Upgrade is one more sync.
func (i Installer) Upgrade(s *install.Session, p *install.Package, render install.Render) error {
	return i.Install(s, p, render)
}

// Uninstall deletes all that was rendered.
func (Installer) Uninstall(s *install.Session, _ *install.Package, installed install.Render) error {
	return kubectl.Delete(s, installed.Documents)
}

// Install applies a render as Argo CD does. It cannot tell an install from an upgrade, so it runs the hooks of both
// each time: those before, then CRDs, then the rest, and once that is healthy, those after.
func (Installer) Install(s *install.Session, p *install.Package, render install.Render) error {
	if render.Err != nil {
		return render.Err
	}
	var before, crds, rest, after []install.Document
	for _, d := range render.Documents {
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
	g := syncer{session: s, client: kube.New(s), serverSide: p.Release.ServerSide}
	for _, phase := range []func() error{
		s.CreateNamespace,
		func() error { return g.hooks(before) },
		func() error { return g.apply(crds) },
		func() error { return kubectl.AwaitKinds(s, crds) },
		func() error { return g.apply(inOrder(rest)) },
		func() error { return g.awaitIf(len(after) > 0 && !s.NoPods, rest, g.client.Wait) },
		func() error { return g.hooks(after) },
	} {
		if err := phase(); err != nil {
			return err
		}
	}
	return nil
}

type syncer struct {
	session    *install.Session
	client     *kube.Client
	serverSide bool
}

func (g syncer) apply(documents []install.Document) error {
	if len(documents) == 0 {
		return nil
	}
	files, err := asFiles(documents)
	if err != nil {
		return err
	}
	return kubectl.Apply(g.session, files, kubectl.Options{ServerSide: g.serverSide, ForceConflicts: true})
}

// hooks makes each hook anew and waits for it, and then deletes those that ask for that.
func (g syncer) hooks(documents []install.Document) error {
	var spent []install.Document
	for _, d := range inOrder(documents) {
		hook := []install.Document{d}
		policy := cmp.Or(d.Object.GetAnnotations()[release.HookDeleteAnnotation], string(release.HookBeforeHookCreation))
		if strings.Contains(policy, string(release.HookBeforeHookCreation)) && len(d.Defines) == 0 {
			if err := errors.Join(kubectl.Delete(g.session, hook), g.awaitIf(true, hook, g.client.WaitForDelete)); err != nil {
				return err
			}
		}
		if err := g.apply(hook); err != nil {
			return err
		}
		if err := g.awaitIf((d.Kind == "Job" || d.Kind == "Pod") && !g.session.NoPods, hook, g.client.WatchUntilReady); err != nil {
			return fmt.Errorf("hook %s: %w", d.Ref, err)
		}
		if strings.Contains(policy, string(release.HookSucceeded)) && len(d.Defines) == 0 {
			spent = append(spent, d)
		}
	}
	return kubectl.Delete(g.session, spent)
}

func (g syncer) awaitIf(needed bool, documents []install.Document, await func(kube.ResourceList, time.Duration) error) error {
	if !needed || len(documents) == 0 {
		return nil
	}
	files, err := asFiles(documents)
	if err != nil {
		return err
	}
	var stream strings.Builder
	for _, f := range files {
		stream.WriteString(f.Text)
	}
	resources, err := g.client.Build(strings.NewReader(stream.String()), false)
	if err != nil {
		return err
	}
	return await(resources, g.session.Timeout)
}

// inOrder sorts by hook weight, and then by kind as Helm does, with the kinds that it does not know last.
func inOrder(documents []install.Document) []install.Document {
	weight := func(d install.Document) int {
		n, _ := strconv.Atoi(d.Object.GetAnnotations()[release.HookWeightAnnotation]) // Helm takes anything else for 0 too
		return n
	}
	rank := func(d install.Document) uint { return uint(slices.Index(releaseutil.InstallOrder, d.Kind)) }
	return slices.SortedStableFunc(slices.Values(documents), func(a, b install.Document) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(rank(a), rank(b)))
	})
}

func asFiles(documents []install.Document) ([]install.File, error) {
	var files []install.File
	for _, d := range documents {
		text, err := d.Object.MarshalJSON()
		if err != nil {
			return nil, err
		}
		files = append(files, install.File{Name: d.File, Text: string(text)})
	}
	return files, nil
}
