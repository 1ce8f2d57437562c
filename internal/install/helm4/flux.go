package helm4

import (
	"bytes"
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/postrenderer"
	"sigs.k8s.io/kustomize/api/filters/labels"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/install/helm"
)

// Flux returns Helm 4 as Flux's helm-controller drives it for a HelmRelease with no options. It waits, for Jobs too, forces
// conflicts and takes over objects that are there.
// See https://github.com/fluxcd/helm-controller/blob/v1.6.3/internal/action/install.go
func Flux() install.Installer { return flux{helm.Installer{SDK: sdk{flux: true}}} }

type flux struct{ helm.Installer }

func asFluxTakesIt(p *install.Package) *install.Package {
	taken := *p
	taken.Release.Wait = true
	taken.Release.ApplyCRDs = true
	return &taken
}

func (f flux) Render(s *install.Session, p *install.Package) install.Render {
	return f.Installer.Render(s, asFluxTakesIt(p))
}

// Install first applies the CRDs of crds/, at an upgrade too, and drops whatever else that folder holds.
// See https://github.com/fluxcd/helm-controller/blob/v1.6.3/internal/action/crds.go
func (f flux) Install(s *install.Session, p *install.Package, render install.Render) error {
	var crds []install.File
	for _, d := range install.Parse(render.CRDs...) {
		if len(d.Defines) == 0 {
			continue
		}
		text, err := d.Object.MarshalJSON()
		if err != nil {
			return fmt.Errorf("%s: %w", d.File, err)
		}
		crds = append(crds, install.File{Name: d.File, Text: string(text)})
	}
	if err := helm.ApplyCRDs(s, crds); err != nil {
		return err
	}
	render.CRDs = nil
	return f.Installer.Install(s, asFluxTakesIt(p), render)
}

// withDigest gives a chart's version the start of a digest as its build metadata, as Flux does for a chart from an OCI registry.
// See mutateChartWithSourceRevision in
// https://github.com/fluxcd/helm-controller/blob/v1.6.3/internal/controller/helmrelease_controller.go
func withDigest(version string) string {
	release, _, _ := strings.Cut(version, "+")
	return release + "+0123456789ab"
}

func (k sdk) postRenderer(s *install.Session) postrenderer.PostRenderer {
	if !k.flux {
		return nil
	}
	return originLabels{s.Target}
}

// originLabels puts each object through kustomize, to label it with its HelmRelease. Kustomize is stricter than Helm.
// See https://github.com/fluxcd/helm-controller/blob/v1.6.3/internal/postrender/transformer.go
type originLabels struct{ target install.Target }

func (o originLabels) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	text, err := o.label(rendered.Bytes())
	return bytes.NewBuffer(text), install.Failed(evidence.Malformed, err)
}

func (o originLabels) label(rendered []byte) ([]byte, error) {
	objects, err := resmap.NewFactory(provider.NewDefaultDepProvider().GetResourceFactory()).NewResMapFromBytes(rendered)
	if err != nil {
		return nil, err
	}
	origin := labels.Filter{
		Labels:  map[string]string{"helm.toolkit.fluxcd.io/name": o.target.Release, "helm.toolkit.fluxcd.io/namespace": o.target.Namespace},
		FsSlice: types.FsSlice{{Path: "metadata/labels", CreateIfNotPresent: true}},
	}
	if err := objects.ApplyFilter(origin); err != nil {
		return nil, err
	}
	return objects.AsYaml()
}
