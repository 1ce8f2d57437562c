package spec

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/versions"
)

// baseVariant selects an add-on without its variants, as in "mine/default".
const baseVariant = "default"

// An addon is an entry of the matrix, or the content of an add-on file.
type addon struct {
	// Use builds on a definition: a built-in name, NAME/VARIANT, or the path of an add-on file.
	Use     word `yaml:"use"`
	variant `yaml:",inline"`
	// Variants are other ways to install the add-on. Each is laid over it.
	Variants map[name]*variant `yaml:"variants"`
	// VariantsFrom lists patterns of values files, such as ci/*-values.yaml. Each file that matches is a variant,
	// named after the file without -values.yaml.
	VariantsFrom []word `yaml:"variantsFrom"`
	// VariantsOnly leaves out the add-on itself, for a chart that cannot be installed with its default values.
	VariantsOnly bool `yaml:"variantsOnly"`

	// unmatched holds the patterns of VariantsFrom that match no file.
	unmatched []word
}

// A variant is one way to install an add-on.
type variant struct {
	settings `yaml:",inline"`
	// Overrides are laid over the other keys, in order, where their condition holds.
	Overrides []override `yaml:"overrides"`
}

// settings are the keys that an add-on, a variant and an override have in common.
type settings struct {
	position `yaml:"-"`
	content  `yaml:",inline"`
	// ReleaseName is the name of the Helm release. The default comes from the package.
	ReleaseName string `yaml:"releaseName"`
	// Namespace is where the add-on goes. The default comes from the package.
	Namespace string `yaml:"namespace"`
	// Installers lists helm3, helm4 or both. Each gives its own cells. The default is Helm 4, and Helm 3 before Kubernetes 1.22.
	Installers []installer `yaml:"installers"`
	// CRDs is apply, to apply a chart's crds folder before each upgrade, or helm, the default, to leave it alone as Helm does.
	CRDs string `yaml:"crds" jsonschema:"enum=apply,enum=helm"`
	// HelmTest false leaves out the helm test that follows an install or an upgrade.
	HelmTest *bool `yaml:"helmTest"`
	// Wait installs a chart as helm --wait does.
	Wait *bool `yaml:"wait"`
	// Timeout is how long the add-on has to come up. The default is 3m.
	Timeout time.Duration `yaml:"timeout"`
	// ScenarioValues holds more values for single scenarios, by their name. {} says that none are needed.
	ScenarioValues map[word]map[string]any `yaml:"scenarioValues"`
	// Images maps an image name to the image or archive that is served in its place, at any tag.
	Images map[string]word `yaml:"images"`
	// Requires lists what must be installed first.
	Requires []requirement `yaml:"requires"`
	// UpgradeFrom lists the releases that upgrades start from. "previous" is the last release. The default is the same release.
	UpgradeFrom []*upgradeFrom `yaml:"upgradeFrom"`
	// Kubernetes lists the versions that the add-on claims. The default is all.
	Kubernetes versions.Set `yaml:"kubernetes"`
	// Cluster names one of the matrix's clusters.
	Cluster word `yaml:"cluster"`
	// Intercepts lists the kinds that its webhooks may refuse while they are down, outside kube-system and their pods' namespace.
	Intercepts []string `yaml:"intercepts"`
	// Smoke is a small workload that shows that the add-on does its job.
	Smoke *smoke `yaml:"smoke"`
	// Allow lists findings that are no defect.
	Allow []scopedException `yaml:"allow"`
	// Known lists defects that are not fixed yet.
	Known []scopedException `yaml:"known"`
}

// content holds the keys in which the upgradeFrom release can differ from the current one.
type content struct {
	// Version is the add-on's release, commit or branch. It fills {version}, and {semver} without the v, in sources and values.
	Version string `yaml:"version"`
	sources `yaml:",inline"`
	// Apply is client, the default, or server, for manifests and kustomizations.
	Apply string `yaml:"apply" jsonschema:"enum=client,enum=server"`
	// Values are the chart's values, laid over ValuesFiles.
	Values map[string]any `yaml:"values"`
	// ValuesFiles are paths of values files.
	ValuesFiles []word `yaml:"valuesFiles"`
	// Expect lists objects that must exist once the add-on is up.
	Expect []Expectation `yaml:"expect"`
}

// A requirement is a prerequisite: a name, a path, or an add-on written in place.
type requirement struct {
	// Name is what reports call the prerequisite.
	Name  name `yaml:"name"`
	addon `yaml:",inline"`

	reference word
}

type smoke struct {
	position `yaml:"-"`
	Smoke    `yaml:",inline"`
}

func (r *requirement) shortForm(node *yaml.Node) any {
	if node.Kind == yaml.ScalarNode {
		return &r.reference
	}
	return nil
}

func (a *addon) check(at position) error {
	if v := a.Variants[baseVariant]; v != nil {
		return v.errorf("a variant cannot be called %q: NAME/%[1]s selects the add-on without its variants", baseVariant)
	}
	var errs problems
	errs.add(a.addFileVariants())
	if a.VariantsOnly && len(a.Variants)+len(a.VariantsFrom) == 0 {
		errs.add(at.key("variantsOnly").errorf("variantsOnly needs variants or variantsFrom"))
	}
	errs.add(a.settings.check(at))
	return errs.err()
}

func (s *settings) check(at position) error {
	var errs problems
	errs.add(s.content.check(at))
	errs.add(checkInstallers(at, s.Installers))
	if key := valueOf(at.node, "upgradeFrom"); key != nil && isNull(key) {
		s.UpgradeFrom = []*upgradeFrom{} // which clears an inherited one
	}
	errs.add(checkNames(at, s.ReleaseName, s.Namespace))
	return errs.err()
}

func (c *content) check(at position) error {
	if err := c.sources.check(at); err != nil {
		return err
	}
	if c.given() && c.Chart == nil && len(c.Values)+len(c.ValuesFiles) > 0 {
		return at.key("values").errorf("only a chart takes values")
	}
	return nil
}

func (s *smoke) check(at position) error {
	if s.Apply == "" && len(s.Objects) == 0 && (s.Pods > 0 || s.Scheduler != "" || len(s.Expect) > 0) {
		return at.errorf("smoke needs a workload, under apply or objects")
	}
	return nil
}

// checkNames holds a release name to Helm's rule, and a namespace to that of Kubernetes.
// See https://github.com/helm/helm/blob/v3.22.1/pkg/chartutil/validate_name.go
func checkNames(at position, releaseName, namespace string) error {
	const longestRelease = 53
	var errs problems
	if releaseName != "" && (len(releaseName) > longestRelease || validation.IsDNS1123Subdomain(releaseName) != nil) {
		errs.add(at.key("releaseName").errorf("%q cannot be a release name: use up to %d lower-case letters, digits, dots and dashes",
			releaseName, longestRelease))
	}
	if namespace != "" && validation.IsDNS1123Label(namespace) != nil {
		errs.add(at.key("namespace").errorf("%q cannot be a namespace: use up to 63 lower-case letters, digits and dashes", namespace))
	}
	return errs.err()
}

var globSyntax = regexp.MustCompile(`[*?[\\]`)

// QuoteGlob returns the pattern that matches path and nothing else.
func QuoteGlob(path string) string { return globSyntax.ReplaceAllString(path, `\$0`) }

// addFileVariants makes a variant of each values file that variantsFrom matches.
// A variant of the same name under variants is laid over the file.
func (a *addon) addFileVariants() error {
	var errs problems
	fileOf := map[name]string{}
	for _, pattern := range a.VariantsFrom {
		paths, err := filepath.Glob(position{dir: QuoteGlob(pattern.dir)}.join(pattern.text))
		if err != nil {
			errs.add(pattern.errorf("%q is not a pattern such as ci/*-values.yaml: %w", pattern.text, err))
		} else if len(paths) == 0 {
			a.unmatched = append(a.unmatched, pattern)
		}
		for _, path := range paths {
			key := name(VariantName(path))
			switch other := fileOf[key]; other {
			case "":
				fileOf[key] = path
				a.addFileVariant(key, word{pattern.position, path})
			case path:
			default:
				errs.add(pattern.errorf("%s and %s would both be the variant %q: rename one", manifest.ShortPath(other), manifest.ShortPath(path), key))
			}
		}
	}
	return errs.err()
}

func (a *addon) addFileVariant(key name, path word) {
	v := a.Variants[key]
	if v == nil {
		v = &variant{settings: settings{position: path.position}}
	}
	v.ValuesFiles = slices.Insert(v.ValuesFiles, 0, path)
	if a.Variants == nil {
		a.Variants = map[name]*variant{}
	}
	a.Variants[key] = v
}

// VariantName turns ci/ha-values.yaml into "ha". Since "default" is the add-on itself, that file gives "default-values".
func VariantName(path string) string {
	if short := strings.TrimSuffix(nameOf(path), "-values"); short != baseVariant {
		return short
	}
	return baseVariant + "-values"
}

// checkPatterns refuses a pattern that matches nothing. Like other paths, it is checked only once the add-on is selected.
func (a *addon) checkPatterns() error {
	var errs problems
	for _, pattern := range a.unmatched {
		errs.add(pattern.errorf("no file matches %s", pattern.text))
	}
	return errs.err()
}
