package images

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

const maxFolderDepth = 8

// notAnArchive matches the files that people keep beside archives.
var notAnArchive = regexp.MustCompile(`(?i)^(readme|license|licence|notice|makefile|sha\d*sums|checksums)$|` +
	`\.(md|txt|rst|json|ya?ml|tsv|csv|list|log|lock|sh|sha\d*|sha\d*sum|md5|sig|asc)$|^\.`)

// scan indexes the archive at path, or all archives below it.
func (s *Store) scan(path string, depth int) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() || isLayout(path) {
		return s.index(path)
	}
	if depth > maxFolderDepth {
		return fmt.Errorf("%s: folders are nested more than %d deep", path, maxFolderDepth)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if notAnArchive.MatchString(e.Name()) {
			continue
		}
		if err := s.scan(filepath.Join(path, e.Name()), depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) index(path string) error {
	imgs, err := s.openArchive(s.tasks.ctx, path)
	if err != nil {
		return err
	}
	named := false
	for _, img := range imgs {
		for _, ref := range img.names {
			named = true
			keys := []string{ref.Name()}
			if img.digest != "" {
				keys = append(keys, ref.Context().Name()+"@"+img.digest)
			}
			for _, key := range keys {
				if s.archived[key] == nil {
					s.archived[key] = img
				}
			}
		}
	}
	if !named {
		return fmt.Errorf("%s: no image in it has a name; save it by name and tag, or pass it as --image NAME=%[1]s", path)
	}
	return nil
}

func isLayout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "oci-layout"))
	return err == nil
}
