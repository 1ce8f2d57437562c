package scaffold

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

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
	if holds(dir, "Chart.yaml") && namedAsProduct && (parent == s.root || slices.Contains(chartFolders, filepath.Base(parent))) {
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

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
