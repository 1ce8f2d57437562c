package spec

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/internal/manifest"
)

// defaultMatrix is read where a selection names neither a file nor a source.
const defaultMatrix = "matrix.yaml"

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
	if _, err := os.Stat(defaultMatrix); s.File == "" && os.IsNotExist(err) {
		return s.builtinMatrix(ownProfile)
	}
	f, err := flags.open(cmp.Or(s.File, defaultMatrix))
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
			defaultMatrix, strings.Join(namesOf(builtinAddons()), ", "))
	}
	for _, w := range flagWords("--addon", s.Addons) {
		base, _, _ := strings.Cut(w.text, "/")
		if builtinAddons()[name(base)] == nil {
			return m, w.errorf("there is no %s here, and %w", defaultMatrix, position{}.unknown("built-in add-on", base, namesOf(builtinAddons())))
		}
		m.Addons[name(base)] = &addon{Use: word{w.position, base}}
	}
	return m, nil
}
