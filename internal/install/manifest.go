package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/cli-runtime/pkg/resource"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// A file is the text of a manifest or of a rendered template.
type file struct{ name, text string }

// readManifests reads a file, or the files of a folder that `kubectl apply -f` would. url names a file that was downloaded.
func readManifests(path, url string) ([]file, error) {
	paths := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		paths = nil
		for _, entry := range entries {
			if !entry.IsDir() && slices.Contains(resource.FileExtensions, filepath.Ext(entry.Name())) {
				paths = append(paths, filepath.Join(path, entry.Name()))
			}
		}
	}
	var files []file
	for _, path := range paths {
		raw, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		files = append(files, file{cmp.Or(url, short(path)), string(text)})
	}
	return files, nil
}

// short names a file as the user would: from the working folder, if it is in there.
func short(path string) string {
	dir, _ := os.Getwd() // without one, the path stays as it is
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// kustomize builds a kustomization as `kubectl apply -k` would.
func kustomize(path string) (_ [][]file, err error) {
	defer rescue(&err)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy
	resources, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), path)
	if err != nil {
		return nil, fmt.Errorf("kustomize: %w", err)
	}
	text, err := resources.AsYaml()
	return [][]file{{{"the output of " + short(path), string(text)}}}, err
}

func (p *Package) documents() []Document {
	return parse(slices.Concat(p.batches...)...)
}
