// Package helm has what Helm 3 and Helm 4 do alike. The packages helm3 and helm4 give it their SDKs.
package helm

import (
	"fmt"
	"regexp"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/kubectl"
)

// MaxHistory is the default of --history-max.
const MaxHistory = 10

// An SDK is one major version of Helm. Its actions have the defaults of that version's program.
type SDK interface {
	Name() string
	Version() string
	// Load loads the chart for a render, without the subcharts that the values turn off.
	Load(p *install.Package, values map[string]any) (Chart, error)
	// Split is Helm's SplitManifests.
	Split(text string) map[string]string
	// Last returns the release's newest revision, which is zero if it has none.
	Last(s *install.Session) (Revision, error)
	// Install is `helm install --create-namespace`. With replace, it reuses the name of a release that was uninstalled.
	Install(s *install.Session, p *install.Package, values map[string]any, replace bool) error
	// Upgrade is `helm upgrade --reset-values`. Without that flag, a release that is given no values keeps those from before.
	// See https://github.com/helm/helm/blob/v4.3.3/pkg/action/upgrade.go
	// With tryOldValues it is `helm upgrade --reuse-values --dry-run=server`.
	Upgrade(s *install.Session, p *install.Package, values map[string]any, tryOldValues bool) error
	Rollback(s *install.Session, p *install.Package) error
	Uninstall(s *install.Session) error
	// Test is `helm test`, with a filter that leaves out the hooks of these names.
	Test(s *install.Session, except []string) error
}

// A Revision is an entry in a release's history.
type Revision struct {
	Number int
	// Live is set unless the release was uninstalled with its history kept.
	Live bool
	// Tests are the manifests of its hooks for `helm test`.
	Tests []install.File
}

// Installer is Helm, in the version of its SDK.
type Installer struct{ SDK }

// Install is `helm upgrade --install`, so it also takes up a release whose first install failed.
func (i Installer) Install(s *install.Session, p *install.Package, render install.Render) error {
	err := i.upgradeOrInstall(s, p, render)
	if err != nil && render.Err != nil {
		return render.Err // which Helm has met too, and which has its kind
	}
	return err
}

// TryOldValues implements install.ValueReuser.
func (i Installer) TryOldValues(s *install.Session, p *install.Package) error {
	values, err := p.Values(s.Target)
	if err != nil {
		return err
	}
	switch err := i.Upgrade(s, p, values, true); {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "values don't meet the specifications"):
		return install.Failed(evidence.ValuesSchema, err)
	case templateFailed.MatchString(err.Error()):
		return templateFailure(err)
	default:
		return err
	}
}

// templateFailed matches the errors that come from running a template.
var templateFailed = regexp.MustCompile(`execution error at|executing "|error calling `)

// Uninstall is `helm uninstall`.
func (i Installer) Uninstall(s *install.Session, _ *install.Package, _ install.Render) error {
	return i.SDK.Uninstall(s)
}

// Tests implements install.Tester, together with the SDK's Test.
func (i Installer) Tests(s *install.Session) ([]install.Document, error) {
	last, err := i.Last(s)
	if err == nil && last.Number == 0 {
		return nil, fmt.Errorf("there is no release %s", s.Release)
	}
	return install.Parse(last.Tests...), err
}

func (i Installer) upgradeOrInstall(s *install.Session, p *install.Package, render install.Render) error {
	values, err := p.Values(s.Target)
	if err != nil {
		return err
	}
	last, err := i.Last(s)
	if err != nil {
		return err
	}
	if !last.Live {
		return i.SDK.Install(s, p, values, last.Number > 0)
	}
	if p.Release.ApplyCRDs {
		if err := ApplyCRDs(s, render.CRDs); err != nil {
			return err
		}
	}
	return i.Upgrade(s, p, values, false)
}

// ApplyCRDs runs the command that charts tell their users to run before an upgrade.
// It is server-side because many CRDs are too large for kubectl's annotation, and forced because Helm owns their fields.
func ApplyCRDs(s *install.Session, crds []install.File) error {
	if len(crds) == 0 {
		return nil
	}
	if err := kubectl.Apply(s, crds, kubectl.Options{ServerSide: ServerSideApply(s), ForceConflicts: true}); err != nil {
		return err
	}
	return kubectl.AwaitKinds(s, install.Parse(crds...))
}

// ServerSideApply reports whether the cluster has server-side apply, which came with Kubernetes 1.16.
func ServerSideApply(s *install.Session) bool {
	info, err := s.ServerVersion()
	if err != nil {
		return true
	}
	actual, err := utilversion.ParseGeneric(info.GitVersion)
	return err != nil || actual.AtLeast(utilversion.MajorMinor(1, 16))
}
