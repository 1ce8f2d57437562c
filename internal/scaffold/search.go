package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/source"
)

var kustomizationFiles = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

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
	case name == "Chart.yaml", slices.Contains(kustomizationFiles, name):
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
	case holds(path, "Chart.yaml"):
		s.charts = append(s.charts, path)
		return fs.SkipDir
	case holds(path, "templates") && holds(path, "values.yaml"):
		s.unfinished = append(s.unfinished, path)
		return fs.SkipDir
	case holds(path, kustomizationFiles...):
		s.kustomizations = append(s.kustomizations, path)
	}
	return nil
}

// holds reports whether dir has one of the names.
func holds(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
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
