// Package scaffold writes a first matrix for the chart, kustomization or manifests that it finds.
package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/internal/source"
)

// A Matrix is the text of a first matrix, and the defects that were seen while it was made.
type Matrix struct {
	Text     string
	Warnings []string
}

// Write looks at and below path, and writes a matrix to file, which must not exist.
// The fetcher gets the dependencies that a chart does not hold.
func Write(ctx context.Context, fetcher *source.Fetcher, path, file string) (m Matrix, err error) {
	if _, err := os.Lstat(file); err == nil {
		return m, errExists(file)
	}
	if strings.Contains(path, "://") {
		return m, fmt.Errorf("%s is an address, and init reads a file or folder; 'seatrial run' takes an address with no matrix", path)
	}
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return m, err
	}
	root, err := filepath.Abs(path)
	if err != nil {
		return m, err
	}
	s := &search{fetcher: fetcher, matrixDir: dir, root: root, absolute: filepath.IsAbs(path)}
	addons, err := s.find(ctx)
	if err != nil {
		return m, err
	}
	m.Text, err = s.matrix(addons)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return m, err
	}
	for _, a := range addons {
		if a.Warning != "" {
			m.Warnings = append(m.Warnings, a.Name+": "+a.Warning)
		}
	}
	return m, create(file, m.Text)
}

func errExists(file string) error {
	return fmt.Errorf("%s exists, and is left as it is: remove it to start again, or name another file with -f", file)
}

func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return errExists(path)
	} else if err != nil {
		return fmt.Errorf("%w; run init in a folder that you can write to, or name a file there with -f", err)
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
