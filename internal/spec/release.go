package spec

import (
	"cmp"
	"os"

	"github.com/seatrial/seatrial/internal/versions"
)

// A resolved is one release of an add-on on one version of Kubernetes, before a scenario is chosen.
type resolved struct {
	// settings are the active layers, merged.
	settings
	active  layers
	version string
	release Release
}

// resolve works out the current release of an add-on.
func (l *library) resolve(addon string, ls layers, kubernetes versions.Release) (resolved, error) {
	version := ls.version(kubernetes, "")
	return l.build(addon, ls.at(kubernetes, version), version)
}

// build makes a release of the layers that apply, and checks its paths.
func (l *library) build(addon string, active layers, version string) (resolved, error) {
	r := resolved{settings: active.merge(), active: active, version: version}
	if !r.given() {
		return r, r.errorf("%s has nothing to install: give it chart, manifests, kustomize or use", addon)
	}
	r.release = Release{
		Name: addon, ReleaseName: r.ReleaseName, Namespace: r.Namespace, Expect: r.Expect,
		Wait: r.Wait != nil && *r.Wait, ServerSide: r.Apply == "server", Timeout: cmp.Or(r.Timeout, DefaultTimeout),
	}
	var errs problems
	locate := func(s source, marks ...string) *Source {
		located, err := s.resolve(version, marks)
		errs.add(err)
		return &located
	}
	for _, manifest := range r.Manifests {
		r.release.Manifests = append(r.release.Manifests, *locate(manifest))
	}
	if r.Kustomize != nil {
		r.release.Kustomize = locate(*r.Kustomize, kustomizationFiles...)
	}
	if r.Chart != nil {
		values, err := l.valuesOf(active, version)
		errs.add(err)
		r.release.Chart, r.release.Values = locate(*r.Chart, "Chart.yaml"), values
	}
	if s := r.Smoke; s != nil && (s.Apply != "" || len(s.Objects) > 0) {
		manifest, err := s.read(s.position)
		errs.add(err)
		r.release.Smoke = new(s.Smoke)
		r.release.Smoke.Manifest = manifest
	}
	return r, errs.err()
}

// resolve fills in the version and makes a path absolute. A folder must hold one of marks, if any are given.
func (s source) resolve(version string, marks []string) (Source, error) {
	resolved := s.at(version)
	if resolved.hasPlaceholder() {
		return resolved, s.errorf("%s needs the add-on's version, which is not given", resolved)
	}
	if resolved.Path == "" {
		return resolved, nil
	}
	path, err := s.locate(resolved.Path)
	if err != nil {
		return resolved, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() && len(marks) > 0 && !holds(path, marks...) {
		return resolved, s.errorf("the folder %s has no %s", resolved.Path, marks[0])
	}
	resolved.Path = path
	return resolved, nil
}

// in returns the release with its values for a scenario, and reports whether the add-on has an entry for it.
func (r resolved) in(scenario string) (release Release, entry bool) {
	release = r.release
	var values map[string]any
	for _, l := range r.active {
		for key, more := range l.ScenarioValues {
			if key.text == scenario {
				values = MergeValues(values, copyValues(more, fill(r.version)))
				// Only a chart takes values, but an empty entry says that none are needed.
				entry = release.Chart != nil || len(more) == 0
			}
		}
	}
	if release.Chart != nil {
		release.Values = MergeValues(release.Values, values)
	}
	return release, entry
}
