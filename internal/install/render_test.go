package install

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestFailuresThatNeedNoWrite(t *testing.T) {
	const hook = "{apiVersion: v1, kind: Namespace, metadata: {name: a, annotations: {helm.sh/hook: %s}}}"
	for name, c := range map[string]struct {
		template string
		want     evidence.Failure
	}{
		"nothing":          {"# none", evidence.Failure{Kind: evidence.Empty}},
		"only a test":      {strings.Replace(hook, "%s", "test", 1), evidence.Failure{Kind: evidence.Empty}},
		"only a late hook": {strings.Replace(hook, "%s", "pre-delete", 1), evidence.Failure{Kind: evidence.Empty}},
		"a required value": {"\n{{ required \"set a\" .Values.a }}", evidence.Failure{Kind: evidence.TemplateStop, Line: 2, Detail: "set a"}},
		"a nil pointer":    {"{{ .Values.a.b }}", evidence.Failure{Kind: evidence.TemplateError, Line: 1}},
	} {
		for _, installer := range []string{spec.Helm3, spec.Helm4} {
			var writes atomic.Int32
			p, target := chartOf(t, spec.Release{Installer: installer}, c.template), refusingServer(t, &writes)
			target.Release = "mine"
			got := p.Install(t.Context(), target, p.Render(t.Context(), target)).Failures
			if len(got) != 1 || got[0].Kind != c.want.Kind || got[0].Line != c.want.Line || got[0].Detail != c.want.Detail || writes.Load() > 0 {
				t.Errorf("%s, with %s: %+v after %d writes", name, installer, got, writes.Load())
			}
		}
	}
}

func TestOnlyHelm4KeepsTheEndOfADocument(t *testing.T) {
	const template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: |+\n    b\n\n"
	for installer, want := range map[string]string{spec.Helm3: "b\n", spec.Helm4: "b\n\n\n"} {
		documents, err := chartOf(t, spec.Release{Installer: installer}, template).Documents(t.Context(), "v1.34.3")
		if err != nil {
			t.Fatal(err)
		}
		if got := manifest.Leaves(documents[0].Object.Object)[".data.a"]; got != want {
			t.Errorf("%s: got %q, want %q", installer, got, want)
		}
	}
}

// An endless installer renders until the test is over, whatever its context says, as a looping template does.
type endless struct {
	Installer
	t       *testing.T
	started func()
}

func (e endless) Render(*Session, *Package) Render {
	e.started()
	<-e.t.Context().Done()
	return Render{}
}

func TestASignalEndsARender(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := &Package{Installer: endless{t: t, started: cancel}}
	if err := p.Render(ctx, Target{}).Err; !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestTheTimeoutEndsARender(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int32
		p := manifestPackage(t, configMap, "")
		p.Installer = endless{p.Installer, t, func() { started.Add(1) }}
		for range 2 {
			target := Target{Timeout: time.Minute}
			got := p.Install(t.Context(), target, p.Render(t.Context(), target)).Failures
			if len(got) != 1 || got[0].Kind != evidence.RenderTimedOut || started.Load() != 1 {
				t.Errorf("after %d renders the failures are %+v", started.Load(), got)
			}
		}
	})
}

func TestADownloadDoesNotRunDownAWait(t *testing.T) {
	for download, ready := range map[time.Duration]bool{0: false, time.Minute: false, 5 * time.Minute: true} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			s := newSession(t.Context(), Target{Downloading: func() bool { return time.Since(start) < download }})
			err := s.outlastDownloads(time.Minute, func(timeout time.Duration) error {
				if time.Sleep(timeout); time.Since(start) < 5*time.Minute+30*time.Second {
					return context.DeadlineExceeded
				}
				return nil
			})
			if (err == nil) != ready || time.Since(start) > download+time.Minute {
				t.Errorf("with a download of %s, the wait ended after %s with %v", download, time.Since(start), err)
			}
		})
	}
}

func TestTemplatesSeeHelmsFullVersion(t *testing.T) {
	defer BorrowHelm()()
	const template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Capabilities.HelmVersion.Version }} }}"
	for installer, want := range map[string]string{spec.Helm3: `^v3\.\d+\.\d+$`, spec.Helm4: `^v4\.\d+\.\d+$`} {
		documents, err := chartOf(t, spec.Release{Installer: installer}, template).Documents(t.Context(), "v1.34.3")
		if err != nil || !regexp.MustCompile(want).MatchString(documents[0].Name) {
			t.Errorf("under %s they see %q: %v", installer, summary(documents), err)
		}
	}
}

func TestArgoCDCannotRenderANullAnnotation(t *testing.T) {
	for annotations, refused := range map[string]bool{"{a: null}": true, "{a: null, helm.sh/hook: test}": true, "{a: ''}": false, "null": false} {
		p := chartOf(t, spec.Release{Installer: spec.GitOps}, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: "+annotations+"}}")
		target := refusingServer(t, nil)
		if render := p.Render(t.Context(), target); render.failed(evidence.Malformed) != refused {
			t.Errorf("%s: the error is %v", annotations, render.Err)
		}
	}
}
