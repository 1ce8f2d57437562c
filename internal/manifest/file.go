// Package manifest reads the files of Kubernetes as their tools do: manifests as `kubectl apply -f`, and a chart's Chart.yaml.
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize bounds a manifest file.
const MaxSize = 32 << 20

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB: split it into several files", MaxSize>>20)

// A File is the text of a manifest or of a rendered template.
type File struct{ Name, Text string }

// HasExtension reports whether kubectl takes a file of this name from a folder.
func HasExtension(name string) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(name))
}

// Read reads a file, or the files of a folder that `kubectl apply -f` would. url names a file that was downloaded.
func Read(path, url string) ([]File, error) {
	paths := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		paths = nil
		for _, entry := range entries {
			if !entry.IsDir() && HasExtension(entry.Name()) {
				paths = append(paths, filepath.Join(path, entry.Name()))
			}
		}
	}
	var files []File
	for _, path := range paths {
		name := cmp.Or(url, ShortPath(path))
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
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(unicode.UTF8.NewDecoder())), MaxSize+1))
	if len(text) > MaxSize {
		return "", errTooLarge
	}
	return string(text), err
}

// CheckLimits holds a file to the limits of a manifest, for a tool that has none of its own.
func CheckLimits(path string) error {
	text, err := readText(path)
	if errors.Is(err, errTooLarge) {
		return fmt.Errorf("%s: %w", ShortPath(path), err)
	}
	for _, piece := range Split(text) {
		if outlineOf(piece).aliased > MaxAliased {
			return fmt.Errorf("%s: a document %s", ShortPath(path), tooAliased)
		}
	}
	return nil
}

// ShortPath names a file as the user would: from the working folder, if it is in there.
func ShortPath(path string) string {
	dir, _ := os.Getwd() // without one, the path stays as it is
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
