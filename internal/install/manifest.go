package install

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/cli-runtime/pkg/resource"
)

// maxManifestSize bounds a manifest file.
const maxManifestSize = 32 << 20

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB: split it into several files", maxManifestSize>>20)

// A File is the text of a manifest or of a rendered template.
type File struct{ Name, Text string }

// readManifests reads a file, or the files of a folder that `kubectl apply -f` would. url names a file that was downloaded.
func readManifests(path, url string) ([]File, error) {
	paths := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		paths = nil
		for _, entry := range entries {
			if !entry.IsDir() && slices.Contains(resource.FileExtensions, filepath.Ext(entry.Name())) {
				paths = append(paths, filepath.Join(path, entry.Name()))
			}
		}
	}
	var files []File
	for _, path := range paths {
		name := cmp.Or(url, short(path))
		text, err := readText(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files = append(files, File{name, text})
	}
	return files, nil
}

func readText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxManifestSize+1))
	if len(text) > maxManifestSize {
		return "", errTooLarge
	}
	return string(text), err
}

// short names a file as the user would: from the working folder, if it is in there.
func short(path string) string {
	dir, _ := os.Getwd() // without one, the path stays as it is
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
