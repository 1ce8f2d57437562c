package helm

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
)

// A Chart is a loaded chart with its values.
type Chart struct {
	KubeVersion string
	// CRDs are the files of crds/, under the names that Helm gives them.
	CRDs []install.File
	// Render runs the templates. It gives the error of the values' schema its kind.
	Render func(ctx context.Context, scope Scope) (files map[string]string, err error)
}

// A Scope is what templates see beside the values.
type Scope struct {
	Release    ReleaseOptions
	Kubernetes *version.Info
	// Lookup is the cluster that `lookup` sees, if any.
	Lookup *rest.Config

	// served is what the cluster serves, if Helm asks one. added is what crds/ or --api-versions add.
	served, added []string
}

// ReleaseOptions has the fields of Helm's type of that name.
type ReleaseOptions struct {
	Name, Namespace      string
	Revision             int
	IsUpgrade, IsInstall bool
}

// APIVersions returns the list for Capabilities, given the one that Helm assumes with no cluster.
func (s Scope) APIVersions(assumed []string) []string {
	if s.served == nil {
		return slices.Concat(assumed, s.added)
	}
	return slices.Concat(s.served, s.added)
}

// A Templater renders a chart as `helm template` does: as an install, in which `lookup` finds nothing.
type Templater interface {
	// Template takes the flags --kube-version and --api-versions.
	Template(s *install.Session, p *install.Package, kubernetes *version.Info, apis []string) install.Render
}

// Template implements Templater.
func (i Installer) Template(s *install.Session, p *install.Package, kubernetes *version.Info, apis []string) install.Render {
	release := ReleaseOptions{Name: s.Release, Namespace: s.Namespace, Revision: 1, IsInstall: true}
	return i.render(s, p, false, func() (Scope, error) { return Scope{Release: release, Kubernetes: kubernetes, added: apis}, nil })
}

// Render renders what Install is about to: an upgrade if the release is there, and otherwise an install.
func (i Installer) Render(s *install.Session, p *install.Package) install.Render {
	from := 0
	if s.Config != nil {
		// If the history cannot be read, Install fails and says so.
		if last, err := i.Last(s); err == nil && last.Live {
			from = last.Number
		}
	}
	// Where crds/ goes in before the templates are rendered, they see its kinds.
	seesCRDs := from == 0 || p.Release.ApplyCRDs
	return i.render(s, p, seesCRDs, func() (Scope, error) { return newScope(s, from) })
}

// newScope describes an upgrade from a revision or, from 0, an install.
func newScope(s *install.Session, from int) (scope Scope, err error) {
	scope = Scope{
		Release: ReleaseOptions{Name: s.Release, Namespace: s.Namespace, Revision: from + 1, IsInstall: from == 0, IsUpgrade: from > 0},
		Lookup:  s.Config,
	}
	if scope.Kubernetes, err = s.ServerVersion(); err == nil {
		scope.served, err = s.APIVersions()
	}
	return scope, err
}

func (i Installer) render(s *install.Session, p *install.Package, seesCRDs bool, scopeOf func() (Scope, error)) (r install.Render) {
	values, err := p.Values(s.Target)
	if err != nil {
		return install.Render{Err: err}
	}
	chart, err := i.Load(p, values)
	if err != nil {
		return install.Render{Err: install.Failed(evidence.Unreadable, err)}
	}
	scope, err := scopeOf()
	if err != nil {
		return install.Render{Err: err}
	}
	if r.NarrowConstraint, err = checkKubeVersion(chart.KubeVersion, scope.Kubernetes.GitVersion); err != nil {
		return install.Render{Err: install.Failed(evidence.KubeVersion, err)}
	}
	for _, crd := range chart.CRDs {
		file := install.File{Name: inChart(crd.Name), Text: crd.Text}
		r.CRDs = append(r.CRDs, file)
		r.Documents = append(r.Documents, p.Memo.Parse(i.Name(), file, parseCRDs)...)
	}
	r.Revision = scope.Release.Revision
	if seesCRDs {
		scope.added = definedBy(r.Documents)
	}
	files, err := chart.Render(s.Context(), scope)
	r.Err = templateFailure(err)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(name, "NOTES.txt") && !strings.HasPrefix(path.Base(name), "_") {
			r.Documents = append(r.Documents, p.Memo.Parse(i.Name(), install.File{Name: inChart(name), Text: files[name]}, i.parse)...)
		}
	}
	return r
}

func parseCRDs(f install.File) []install.Document { return install.Parse(f) }

func (i Installer) parse(f install.File) []install.Document { return install.ParseTemplate(f, i.Split) }

// checkKubeVersion returns the constraint as narrow if it takes the version, but not a vendor's build of the next patch.
func checkKubeVersion(constraint, kubernetes string) (narrow string, err error) {
	if constraint == "" {
		return "", nil
	}
	allowed, badConstraint := semver.NewConstraint(constraint)
	actual, badVersion := semver.NewVersion(kubernetes)
	if badConstraint != nil || badVersion != nil || !allowed.Check(actual) {
		return "", fmt.Errorf("chart requires kubeVersion: %s which is incompatible with Kubernetes %s", constraint, kubernetes)
	}
	if !allowed.Check(semver.New(actual.Major(), actual.Minor(), actual.Patch()+1, "vendor.1", "")) {
		return constraint, nil
	}
	return "", nil
}

// stopped is how both versions of Helm word a call of `required` or `fail`.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/engine/engine.go
var stopped = regexp.MustCompile(`(?s)^execution error at \([^)]*\): (.*)`)

func templateFailure(err error) error {
	if err == nil {
		return nil
	}
	if match := stopped.FindStringSubmatch(err.Error()); match != nil {
		failure := install.NewError(evidence.TemplateStop, err)
		failure.Detail = strings.TrimSpace(match[1])
		return failure
	}
	return install.Failed(evidence.TemplateError, err)
}

// definedBy lists the kinds of the CRDs among the documents, as Capabilities.APIVersions has them.
func definedBy(documents []install.Document) (versions []string) {
	for _, d := range documents {
		for _, resource := range d.Defines {
			versions = append(versions, resource.APIVersion, resource.APIVersion+"/"+resource.Kind)
		}
	}
	return versions
}

// inChart drops the chart's name from the path that Helm gives a file.
func inChart(name string) string {
	_, rest, _ := strings.Cut(name, "/")
	return rest
}
