package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// gather copies the parts' evidence into out. It reads and writes only below the cells folder of each.
func gather(out string, parts []part) error {
	folders, err := evidenceFolders(parts)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return fmt.Errorf("making the folder for the report: %w", err)
	}
	to, err := os.OpenRoot(out)
	if err != nil {
		return err
	}
	defer to.Close()
	for i, p := range parts {
		if err := copyFolders(to, p.dir, folders[i]); err != nil {
			return fmt.Errorf("copying the evidence of %s to %s: %s", p, Plain(out), Plain(err.Error()))
		}
	}
	return nil
}

// evidenceFolders lists for each part the folders cells/NAME that its cells refer to.
func evidenceFolders(parts []part) ([][]string, error) {
	folders := make([][]string, len(parts))
	owner := map[string]int{}
	for i, p := range parts {
		for _, c := range p.Cells {
			if c.Evidence == "" {
				continue
			}
			below, ok := strings.CutPrefix(c.Evidence, "cells/")
			if !ok || !fs.ValidPath(c.Evidence) {
				return nil, fmt.Errorf("%s: the evidence of %s is at %s, which is no folder below cells/", p, c.Name(), Plain(c.Evidence))
			}
			name, _, _ := strings.Cut(below, "/")
			folder := path.Join("cells", name)
			if at, ok := owner[folder]; !ok {
				owner[folder] = i
				folders[i] = append(folders[i], folder)
			} else if at != i {
				return nil, fmt.Errorf("%s and %s both keep evidence in %s", parts[at], p, Plain(folder))
			}
		}
	}
	return folders, nil
}

func copyFolders(to *os.Root, dir string, folders []string) error {
	from, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer from.Close()
	for _, folder := range folders {
		source, err := from.Stat(folder)
		// A cell that got no cluster left no folder.
		absent := errors.Is(err, fs.ErrNotExist)
		if err != nil && !absent {
			return err
		}
		if target, err := to.Stat(folder); err == nil && !absent && os.SameFile(source, target) {
			continue
		}
		// Logs are named after pods, so those of an earlier merge would not be overwritten.
		if err := to.RemoveAll(folder); err != nil {
			return err
		}
		if absent {
			continue
		}
		if err := copyTree(to, from, folder); err != nil {
			return err
		}
	}
	return nil
}

func copyTree(to, from *os.Root, folder string) error {
	return fs.WalkDir(from.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return to.MkdirAll(name, 0o755)
		case !entry.Type().IsRegular():
			return fmt.Errorf("%s is neither a file nor a folder, so no run wrote it", name)
		}
		source, err := from.Open(name)
		if err != nil {
			return err
		}
		defer source.Close()
		target, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return err
		}
		_, err = io.Copy(target, source)
		return errors.Join(err, target.Close())
	})
}
