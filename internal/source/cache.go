package source

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/seatrial/seatrial/internal/spec"
)

// A cache is the folder that keeps downloads: files under their digest, git trees under their commit,
// and for each source a record of what it last gave. All appear by rename, so runs may share it.
type cache string

func (c cache) filePath(digest, name string) string {
	return filepath.Join(string(c), "files", strings.TrimPrefix(digest, "sha256:"), name)
}

func (c cache) treePath(commit string) string { return filepath.Join(string(c), "git", commit) }

// recordPath does not depend on the user and password, which may change between prepare and run.
func (c cache) recordPath(s spec.Source) string {
	return filepath.Join(string(c), "refs", fmt.Sprintf("%x.json", sha256.Sum256([]byte(withoutUser(s.String())))))
}

func (c cache) remember(s spec.Source, local Local) (err error) {
	// A relative path lets the cache be moved, as a CI system does.
	if local.Path, err = filepath.Rel(string(c), local.Path); err != nil {
		return err
	}
	record, err := json.Marshal(local)
	if err != nil {
		return err
	}
	dir := filepath.Dir(c.recordPath(s))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(c.recordPath(s), record, 0o600, renameio.WithTempDir(dir))
}

func (c cache) recall(ctx context.Context, s spec.Source) (Local, error) {
	record, err := os.ReadFile(c.recordPath(s))
	if errors.Is(err, fs.ErrNotExist) {
		return Local{}, errors.New("it is in no --mirror and not in the cache, and --offline is set; `seatrial prepare` fetches it")
	} else if err != nil {
		return Local{}, err
	}
	var local Local
	if err := json.Unmarshal(record, &local); err == nil && filepath.IsLocal(local.Path) {
		local.Path = filepath.Join(string(c), local.Path)
		if digest, err := digestOf(ctx, local.Path, ""); err == nil && digest == local.Digest {
			return local, nil
		}
	}
	if err := context.Cause(ctx); err != nil {
		return Local{}, err
	}
	return Local{}, errors.New("its copy in the cache is damaged, and --offline is set; `seatrial prepare` fetches it again")
}

// inTemp runs work in a new folder on the cache's file system, and removes what is left of it.
func (c cache) inTemp(work func(dir string) error) error {
	parent := filepath.Join(string(c), "tmp")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return fmt.Errorf("writing to the cache: %w", err)
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return fmt.Errorf("writing to the cache: %w", err)
	}
	return errors.Join(work(dir), os.RemoveAll(dir))
}

// keep stores at most limit bytes. accept sees the whole file first, and gives its name or refuses it.
func (c cache) keep(r io.Reader, limit int64, accept func(file, digest string) (string, error)) (Local, error) {
	var local Local
	err := c.inTemp(func(dir string) (err error) {
		file := filepath.Join(dir, "download")
		if local.Digest, err = writeFile(file, r, limit); err != nil {
			return err
		}
		name, err := accept(file, local.Digest)
		if err != nil {
			return err
		}
		local.Path = c.filePath(local.Digest, name)
		if err := os.MkdirAll(filepath.Dir(local.Path), 0o700); err != nil {
			return err
		}
		return os.Rename(file, local.Path)
	})
	if failure, ok := errors.AsType[*fs.PathError](err); ok { // the disk's, and not the server's
		err = fmt.Errorf("writing to the cache %s: %w", c, failure.Err)
	}
	return local, err
}

// holds reports whether a sound copy of a file is there already.
func (c cache) holds(digest, name string) (Local, bool) {
	path := c.filePath(digest, name)
	got, err := fileDigest(path)
	return Local{Path: path, Digest: digest}, err == nil && got == digest
}

func writeFile(path string, r io.Reader, limit int64) (digest string, err error) {
	f, err := os.Create(path)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	n, err := io.Copy(io.MultiWriter(f, sum), io.LimitReader(r, limit+1))
	switch {
	case n > limit:
		err = tooLarge(limit)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("the download was cut off after %d bytes", n)
	case err == nil:
		err = f.Sync()
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), errors.Join(err, f.Close())
}

// sweep removes the partial downloads of killed runs. It is best effort: the cache may be read-only.
func (c cache) sweep() {
	parent := filepath.Join(string(c), "tmp")
	entries, err := os.ReadDir(parent)
	if err != nil {
		return
	}
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(parent, e.Name()))
		}
	}
}
