package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/source"
)

// Path returns where a Document's File is, from the working directory. It returns "" for what is no file
// of the user's: one from a download, a mirror or an archive, and the output of a kustomization.
func (p *Package) Path(file string) string {
	path := ""
	switch full, err := filepath.Abs(file); {
	case p.IsChart() && p.isOwn(p.Sources[0].Path):
		path = p.inChartFolder(p.Sources[0].Path, file)
	case !p.IsChart() && err == nil && (p.isOwn(full) || p.isOwn(filepath.Dir(full))):
		path = full
	}
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return ""
	}
	dir, _ := os.Getwd()                   // without one, no path is relative to it
	relative, _ := filepath.Rel(dir, path) // which is "" after an error
	return relative
}

// isOwn reports whether path is a source that was neither downloaded nor taken from a mirror.
func (p *Package) isOwn(path string) bool {
	return slices.ContainsFunc(p.Sources, func(l source.Local) bool { return l.Path == path && l.Name == path && l.Mirror == "" })
}

// inChartFolder follows "charts/NAME/", where NAME is a subchart's name or alias and need not be its folder's.
func (p *Package) inChartFolder(dir, file string) string {
	below, nested := strings.CutPrefix(file, "charts/")
	if !nested {
		return filepath.Join(dir, file)
	}
	name, file, _ := strings.Cut(below, "/")
	for _, dependency := range manifest.ReadChart(dir).Dependencies {
		if dependency.Alias == name {
			name = dependency.Name
			break
		}
	}
	var folders []string
	for _, d := range p.dependencies {
		if dir == p.Sources[0].Path && p.isOwn(d.path) {
			folders = append(folders, d.path)
		}
	}
	entries, _ := os.ReadDir(filepath.Join(dir, chartutil.ChartsDir)) // a chart need not have the folder
	for _, entry := range entries {
		folders = append(folders, filepath.Join(dir, chartutil.ChartsDir, entry.Name()))
	}
	for _, folder := range folders {
		if manifest.ReadChart(folder).Name == name {
			return p.inChartFolder(folder, file)
		}
	}
	return ""
}
