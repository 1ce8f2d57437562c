package images

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

const maxFolderDepth = 8

// notAnArchive matches the files that people keep beside archives.
var notAnArchive = regexp.MustCompile(`(?i)^(readme|license|licence|notice|makefile|sha\d*sums|checksums)$|` +
	`\.(md|txt|rst|json|ya?ml|tsv|csv|list|log|lock|sh|sha\d*|sha\d*sum|md5|sig|asc)$|^\.`)

// scan adds to found the images of the archive at path, or of all archives below it.
func (s *Store) scan(path string, depth int, found map[string][]*archivedImage) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() || isLayout(path) {
		return s.index(path, found)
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
		if err := s.scan(filepath.Join(path, e.Name()), depth+1, found); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) index(path string, found map[string][]*archivedImage) error {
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
				found[key] = append(found[key], img)
			}
		}
	}
	if !named {
		return fmt.Errorf("%s: no image in it has a name; save it by name and tag, or pass it as --image NAME=%[1]s", path)
	}
	return nil
}

// oneBuild returns the image that archives carry under one name. It does not guess which of two builds is meant.
func oneBuild(ctx context.Context, imgs []*archivedImage) (*resolved, error) {
	first, err := imgs[0].resolve(ctx)
	if err != nil {
		return nil, err
	}
	for _, img := range imgs[1:] {
		other, err := img.resolve(ctx)
		if err != nil {
			return nil, err
		}
		if other.Config != first.Config { // which does not depend on the format
			return nil, fmt.Errorf("%s and %s hold different builds of it: remove one", imgs[0].archive.from, img.archive.from)
		}
	}
	return first, nil
}

func isLayout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "oci-layout"))
	return err == nil
}
