package spec

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/internal/versions"
)

// A resolved is one release of an add-on on one version of Kubernetes, before a scenario is chosen.
type resolved struct {
	// settings are the active layers, merged.
	settings
	active  layers
	version string
	release Release
	// flagValues holds --values, for the release under test.
	flagValues map[string]any
	// usualValues are the final values in every scenario that has none of its own, once they have been needed.
	usualValues map[string]any
}

// resolve works out the current release of an add-on.
func (l *library) resolve(addon string, ls layers, kubernetes versions.Kubernetes) (resolved, error) {
	version := ls.version(kubernetes, "")
	return l.build(addon, ls.at(kubernetes, version), version)
}

// build makes a release of the layers that apply, and checks its paths.
func (l *library) build(addon string, active layers, version string) (resolved, error) {
	r := resolved{settings: active.merge(), active: active, version: version}
	if !r.given() {
		return r, r.errorf("%s has nothing to install: give it chart, manifests, kustomize, command or use", addon)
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
	if r.Command != nil {
		r.release.Command = r.Command.at(version)
		if r.release.Command.takesVersion() {
			errs.add(r.errorf("the command of %s needs the add-on's version, which is not given", addon))
		}
	}
	if r.Chart != nil {
		values, err := l.valuesOf(active, version)
		errs.add(err)
		r.release.Chart = locate(*r.Chart, "Chart.yaml")
		r.release.Values = values
		r.release.ApplyCRDs = r.CRDs == "apply"
		r.release.SkipHelmTest = r.HelmTest != nil && !*r.HelmTest
	}
	var err error
	r.release.Smoke, err = l.readSmoke(r.Smoke)
	errs.add(err)
	return r, errs.err()
}

// readSmoke returns the workload with its files read, or nil if there is none.
func (l *library) readSmoke(s *smoke) (*Smoke, error) {
	if s == nil || s.Apply == "" && len(s.Objects) == 0 && s.Run == nil {
		return nil, nil
	}
	if l.smokes[s] == nil {
		manifest, err := s.read(s.position)
		if err != nil {
			return nil, err
		}
		l.smokes[s] = new(s.Smoke)
		l.smokes[s].Manifest = manifest
	}
	return l.smokes[s], nil
}

// Sources lists the chart, the kustomization, the manifests, or the local files that the commands name.
func (r Release) Sources() []Source {
	if r.Command != nil {
		return r.Command.sources()
	}
	if one := cmp.Or(r.Chart, r.Kustomize); one != nil {
		return []Source{*one}
	}
	return r.Manifests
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
	if info, err := os.Stat(path); err == nil && info.IsDir() && len(marks) > 0 && !Holds(path, marks...) {
		return resolved, s.errorf("the folder %s has no %s", resolved.Path, marks[0])
	}
	resolved.Path = path
	return resolved, nil
}

// releaseIn returns the release with its values for a scenario, and reports whether the add-on has an entry for it.
func (l *library) releaseIn(r *resolved, scenario string) (release Release, entry bool) {
	release = r.release
	var values map[string]any
	for _, layer := range r.active {
		for key, more := range layer.ScenarioValues {
			if key.text == scenario {
				values = MergeValues(values, copyValues(more, fill(r.version)))
				// Only a chart takes values, but an empty entry says that none are needed.
				entry = release.Chart != nil || len(more) == 0
			}
		}
	}
	switch {
	case release.Chart == nil:
		release.Set = nil
	case len(values) > 0:
		release.Values = l.shared.share(MergeValues(MergeValues(release.Values, values), r.flagValues))
	case r.usualValues == nil:
		r.usualValues = l.shared.share(MergeValues(release.Values, r.flagValues))
		fallthrough
	default:
		release.Values = r.usualValues
	}
	return release, entry
}

var (
	tagPattern     = regexp.MustCompile(`(:[^:/@]+)?(@.*)?$`)
	archivePattern = regexp.MustCompile(`^\.{0,2}/|^[^:]*\.(tar|tar\.gz|tgz)$`)
)

// byImageName drops the tags and digests from the names, since a replacement serves every tag.
func byImageName(images map[string]word) map[string]word {
	named := map[string]word{}
	for _, image := range slices.Sorted(maps.Keys(images)) {
		named[tagPattern.ReplaceAllString(image, "")] = images[image]
	}
	return named
}

// resolveImages makes the paths of archives absolute. At is where the images were written.
func resolveImages(at position, images map[string]word) (map[string]string, error) {
	resolved := map[string]string{}
	var errs problems
	for _, image := range slices.Sorted(maps.Keys(images)) {
		ref := images[image]
		switch resolved[image] = ref.text; {
		case ref.text == "":
			errs.add(at.key("images").errorf("nothing is given to serve as the image %s", image))
		case archivePattern.MatchString(ref.text):
			path, err := ref.locate(ref.text)
			errs.add(err)
			resolved[image] = path
		}
	}
	return overlay(resolved, nil), errs.err()
}
