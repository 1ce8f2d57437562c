package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const maxTreeEntries = 200_000

// digestOf hashes a file, or the names and contents of the files in a folder. Like Helm it follows
// links, so a link and a copy of its target give the same digest. If root is set, no link may leave it.
// See https://github.com/helm/helm/blob/v3.22.1/pkg/chart/loader/directory.go
func digestOf(ctx context.Context, path, root string) (string, error) {
	return new(tree).digest(ctx, path, root)
}

func (t *tree) digest(ctx context.Context, path, root string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	t.sum = sha256.New()
	t.top = path
	if root != "" {
		if t.root, err = filepath.EvalSymlinks(root); err != nil {
			return "", err
		}
		if err := t.checkLink(path); err != nil {
			return "", err
		}
	}
	switch {
	case info.Mode().IsRegular():
		return fileDigest(path)
	case !info.IsDir():
		return "", fmt.Errorf("%s is neither a file nor a folder", path)
	}
	if err := t.walk(ctx, path, "", []fs.FileInfo{info}); err != nil {
		return "", err
	}
	return fmt.Sprintf("sha256:%x", t.sum.Sum(nil)), nil
}

func fileDigest(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), errors.Join(err, f.Close())
}

// A tree is the state of one folder's digest.
type tree struct {
	// top is the folder that is hashed. root, if set, is the folder that no link may leave.
	top     string
	root    string
	sum     hash.Hash
	entries int
	// out is this run's --out folder, and outName its name below top if it was met there.
	out     fs.FileInfo
	outName string
}

// walk skips the reports of runs. It also skips broken links, loops and special files, which the installer judges.
func (t *tree) walk(ctx context.Context, dir, prefix string, ancestors []fs.FileInfo) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if t.entries++; t.entries > maxTreeEntries {
			return fmt.Errorf("it holds more than the limit of %d files", maxTreeEntries)
		}
		path, name := filepath.Join(dir, e.Name()), prefix+e.Name()
		info, err := os.Stat(path)
		if err != nil || e.Name() == ".git" {
			continue
		}
		if t.root != "" && e.Type()&fs.ModeSymlink != 0 {
			if err := t.checkLink(path); err != nil {
				return err
			}
		}
		switch {
		case os.SameFile(info, t.out):
			t.outName = name + "/"
		case isReport(t.top, name):
		case info.Mode().IsRegular():
			err = t.add(path, name)
		case info.IsDir() && !slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			err = t.walk(ctx, path, name+"/", append(ancestors, info))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) add(path, name string) error {
	digest, err := fileDigest(path)
	fmt.Fprintf(t.sum, "%s %q\n", digest, name)
	return err
}

// checkLink keeps a downloaded tree from pulling this machine's files into a release.
func (t *tree) checkLink(path string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	if rel, err := filepath.Rel(t.root, target); err != nil || !filepath.IsLocal(rel) {
		return fmt.Errorf("%s is a link that leads out of the repository", path)
	}
	return nil
}
