package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// A search holds what was found at and below root. All paths are absolute.
type search struct {
	fetcher         *source.Fetcher
	matrixDir, root string
	// absolute is set if the user gave root as an absolute path.
	absolute bool

	charts, kustomizations []string
	// files maps a folder to the files in it that may be manifests.
	files map[string][]string
	// unfinished lists the folders that have a chart's templates and values, but no Chart.yaml.
	unfinished []string
	// others lists the packages that were passed over.
	others []string
	// ct is the configuration of chart-testing, if the project has one, and excluded the charts that it leaves out.
	ct       *ctConfig
	excluded []string
}

func (s *search) walk() error {
	s.files = map[string][]string{}
	info, err := os.Stat(s.root)
	if err != nil {
		return fmt.Errorf("%s: %w", s.relative(s.root), errors.Unwrap(err))
	}
	switch name := filepath.Base(s.root); {
	case info.IsDir():
	case name == "Chart.yaml", manifest.IsKustomization(s.root):
		s.root = filepath.Dir(s.root)
	case strings.HasSuffix(name, ".tgz"), strings.HasSuffix(name, ".tar.gz"):
		s.charts = []string{s.root}
		return nil
	default:
		s.files[filepath.Dir(s.root)] = []string{s.root}
		return nil
	}
	return fs.WalkDir(os.DirFS(s.root), ".", s.visit)
}

func (s *search) visit(name string, entry fs.DirEntry, err error) error {
	path := filepath.Join(s.root, name)
	switch {
	case err != nil && name == ".":
		return fmt.Errorf("%s: %w", s.relative(path), errors.Unwrap(err))
	case err != nil:
		return fs.SkipDir // such as a container's volume, which only root may read
	case !entry.IsDir():
		if manifest.HasExtension(name) && !strings.HasPrefix(entry.Name(), ".") && !testOutput.MatchString(entry.Name()) {
			s.files[filepath.Dir(path)] = append(s.files[filepath.Dir(path)], path)
		}
	case name != "." && s.isAside(path):
		return fs.SkipDir
	case spec.Holds(path, "Chart.yaml"):
		s.charts = append(s.charts, path)
		return fs.SkipDir
	case spec.Holds(path, "templates") && spec.Holds(path, "values.yaml"):
		s.unfinished = append(s.unfinished, path)
		return fs.SkipDir
	case manifest.IsKustomization(path):
		s.kustomizations = append(s.kustomizations, path)
	}
	return nil
}

// relative writes a path as the matrix needs it. One that was given as absolute stays so outside the matrix's folder.
func (s *search) relative(path string) string {
	relative, err := filepath.Rel(s.matrixDir, path)
	switch {
	case err != nil, s.absolute && !filepath.IsLocal(relative):
		return path
	case relative != "." && filepath.IsLocal(relative):
		return "./" + relative
	}
	return relative
}

var (
	// aside names the folders that hold what a project does not ship, apart from its tests.
	aside = []string{"vendor", "third_party", "node_modules", "docs", "hack", "seatrial-out"}
	// fixtureFolder matches a name such as test-charts, e2e_tests, testdata2 or __fixtures__.
	fixtureFolder = regexp.MustCompile(`(?i)testdata|fixture|(^|[-_.])(` +
		`(unit|integration)?test(s|ing|utils?|cases?|charts?|files|assets|suites?)?|e2e|examples?|samples?|demos?|mocks?|snapshots|goldens?` +
		`)\d*([-_.]|$)`)
	// testOutput matches a file that a test compares its render with.
	testOutput = regexp.MustCompile(`(?i)\.(snap|snapshot|golden|expected)\.`)
	// chartFolders names the folders in which a chart is shipped, whatever it is called.
	chartFolders = []string{"charts", "chart", "helm", "helm-charts", "deploy", "stable"}
	// codeFolders hold a program's source. A package among it is one that the program embeds or tests with.
	codeFolders = []string{"pkg", "internal", "cmd", "controllers"}
	// installName matches the files and folders that users are told to apply.
	installName = regexp.MustCompile(`(?i)install|deploy|manifest|release|dist|bundle`)
)

// isAside reports whether a folder holds nothing that users install.
func (s *search) isAside(dir string) bool {
	name, parent := filepath.Base(dir), filepath.Dir(dir)
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") {
		return true
	}
	// A product can be called load-test-operator, but hardly just test.
	namedAsProduct := fixtureFolder.FindString(name) != name && !strings.Contains(name, "testdata")
	if spec.Holds(dir, "Chart.yaml") && namedAsProduct && (parent == s.root || slices.Contains(chartFolders, filepath.Base(parent))) {
		return false
	}
	return slices.Contains(aside, name) || fixtureFolder.MatchString(name)
}

// inCode reports whether a path lies among a program's source.
func (s *search) inCode(path string) bool {
	relative, _ := filepath.Rel(s.root, path)
	folders := strings.Split(relative, string(filepath.Separator))
	return slices.ContainsFunc(folders[:len(folders)-1], func(name string) bool { return slices.Contains(codeFolders, name) })
}
