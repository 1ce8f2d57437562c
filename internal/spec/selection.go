package spec

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/versions"
)

// DefaultMatrix is read where a selection names neither a file nor a source.
const DefaultMatrix = "matrix.yaml"

// A Selection is what the user asked for, flag by flag.
type Selection struct {
	// File is the matrix. The default is matrix.yaml, unless Sources is set.
	File    string
	Profile string
	// Addons holds NAME for an add-on with its variants, NAME/VARIANT, or NAME/default for the add-on alone.
	Addons []string
	// Scenarios holds names, groups and paths of scenario files.
	Scenarios []string
	// Kubernetes is a list of versions and ranges.
	Kubernetes string
	// Sources stands in for a matrix: one chart or kustomization, or manifests in order.
	Sources []string
	// Set, Values and Images hold --set, --values and --image, which touch only the release under test.
	Set, Values, Images []string
	// Namespace moves the release under test, and the one that it is upgraded from.
	Namespace   string
	UpgradeFrom string
	// Installers holds --installer. It replaces the installers of every chart that is selected.
	Installers []string
	// ChangedSince is a git revision. It keeps the add-ons whose files differ from it, and those that depend on them.
	ChangedSince string
	// OwnImages is set where the run serves image archives, which any change may have gone into.
	OwnImages bool
	// Shard is "I/N", from 1.
	Shard string

	// History serves ChangedSince and "upgradeFrom: previous".
	History History
}

// Release reports whether the run is to qualify a release.
func (s Selection) Release() bool { return s.Profile == releaseProfile }

// Only returns the selection that plans c and no other cell, with all its inputs.
func (s Selection) Only(c Cell) Selection {
	if !s.Release() { // A release run judges images more strictly.
		s.Profile = ""
	}
	if len(s.Sources) == 0 {
		s.Addons = []string{cmp.Or(c.Selector, c.Addon)}
	}
	s.Kubernetes = c.Kubernetes.Name()
	switch path := manifest.ShortPath(c.Scenario.Path); {
	case path == "":
		s.Scenarios = []string{c.Scenario.Name}
	case filepath.IsAbs(path):
		s.Scenarios = []string{path}
	default:
		s.Scenarios = []string{"./" + path}
	}
	s.UpgradeFrom = cmp.Or(c.From, s.UpgradeFrom)
	s.Installers = strings.Fields(c.Key().installers())
	s.ChangedSince = ""
	s.Shard = ""
	return s
}

// matrix reads the matrix, or makes one of the sources or of the built-in add-ons that are named.
func (s Selection) matrix() (m matrix, err error) {
	var flags position
	ownProfile := s.Profile != "" && !s.Release()
	if len(s.Sources) > 0 {
		if s.File != "" || ownProfile || len(s.Addons) > 0 {
			return m, flags.errorf("a source takes the place of a matrix, so it cannot go with -f, --addon or any --profile but release")
		}
		found, err := classify(flagWords("", s.Sources))
		if err != nil {
			return m, err
		}
		return matrix{Addons: map[name]*addon{name(found.name()): sourceAddon(flags, found)}}, nil
	}
	if _, err := os.Stat(DefaultMatrix); s.File == "" && os.IsNotExist(err) {
		return s.builtinMatrix(ownProfile)
	}
	f, err := flags.open(cmp.Or(s.File, DefaultMatrix))
	if err != nil {
		return m, err
	}
	err = f.decode(&m)
	return m, err
}

func (s Selection) builtinMatrix(ownProfile bool) (matrix, error) {
	m := matrix{Addons: map[name]*addon{}}
	if len(s.Addons) == 0 || ownProfile {
		return m, position{}.errorf("there is no %s here: name a chart, manifests or a kustomization, a matrix with -f, "+
			"or a built-in add-on with --addon (%s)",
			DefaultMatrix, strings.Join(BuiltinAddons(), ", "))
	}
	for _, w := range flagWords("--addon", s.Addons) {
		base, _, _ := strings.Cut(w.text, "/")
		if builtinAddons()[name(base)] == nil {
			return m, w.errorf("there is no %s here, and %w", DefaultMatrix, position{}.unknown("built-in add-on", base, BuiltinAddons()))
		}
		m.Addons[name(base)] = &addon{Use: word{w.position, base}}
	}
	return m, nil
}

// flags is a Selection, parsed.
type flags struct {
	block
	shard shard
	// top is the uppermost layer of each add-on under test: the images and the namespace.
	top         variant
	upgradeFrom *upgradeFrom
	installers  []installerPair
	values      map[string]any
	set         []string
}

func (s Selection) parse() (f flags, err error) {
	var errs problems
	f.Addons = flagWords("--addon", s.Addons)
	f.Scenarios = flagWords("--scenario", s.Scenarios)
	f.set = s.Set
	if s.Kubernetes != "" {
		if f.Kubernetes, err = versions.ParseAny(s.Kubernetes); err != nil {
			errs.add(position{origin: "--k8s"}.errorf("%w", err))
		}
	}
	f.shard, err = parseShard(s.Shard)
	errs.add(err)
	f.top.Images, err = parseImages(flagWords("--image", s.Images))
	errs.add(err)
	f.installers, err = parseInstallers(s.Installers)
	errs.add(err)
	f.top.Namespace = s.Namespace
	errs.add(checkNames(position{origin: "--namespace"}, "", s.Namespace))
	if s.UpgradeFrom != "" {
		f.upgradeFrom = &upgradeFrom{position: position{origin: "--upgrade-from"}, text: s.UpgradeFrom}
	}
	for _, path := range flagWords("--values", s.Values) {
		values, err := readValues(path)
		errs.add(err)
		f.values = MergeValues(f.values, values)
	}
	for i, set := range flagWords("--set", s.Set) {
		if key, _, ok := strings.Cut(set.text, "="); !ok || key == "" {
			errs.add(set.errorf("argument %d is not KEY=VALUE", i+1)) // It may be a secret, so it is not quoted.
		}
	}
	return f, errs.err()
}

// parseImages reads the NAME=REF of --image.
func parseImages(flags []word) (map[string]word, error) {
	images := map[string]word{}
	var errs problems
	for _, flag := range flags {
		image, ref, _ := strings.Cut(flag.text, "=")
		if image == "" || ref == "" {
			errs.add(flag.errorf("%q is not NAME=REF, such as example.com/mine=mine:dev", flag.text))
		}
		images[image] = word{flag.position, ref}
	}
	return images, errs.err()
}
