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

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/spec"
)

// A sourceCache keeps downloads: files under their digest, git trees under their commit,
// and for each source a record of what it last gave.
type sourceCache struct{ cache.Dir }

func (c sourceCache) filePath(digest, name string) string {
	return c.Path("files", strings.TrimPrefix(digest, "sha256:"), name)
}

func (c sourceCache) treePath(commit string) string { return c.Path("git", commit) }

// recordPath does not depend on the user and password, which may change between prepare and run.
func (c sourceCache) recordPath(s spec.Source) string {
	return c.Path("refs", fmt.Sprintf("%x.json", sha256.Sum256([]byte(withoutUser(s.String())))))
}

func (c sourceCache) remember(s spec.Source, local Local) (err error) {
	// A relative path lets the cache be moved, as a CI system does.
	if local.Path, err = filepath.Rel(c.Path(), local.Path); err != nil {
		return err
	}
	record, err := json.Marshal(local)
	if err != nil {
		return err
	}
	return c.Write(c.recordPath(s), record)
}

func (c sourceCache) recall(ctx context.Context, s spec.Source) (Local, error) {
	record, err := os.ReadFile(c.recordPath(s))
	if errors.Is(err, fs.ErrNotExist) {
		return Local{}, errors.New("it is in no --mirror and not in the cache, and --offline is set; `seatrial prepare` fetches it")
	} else if err != nil {
		return Local{}, err
	}
	var local Local
	if err := json.Unmarshal(record, &local); err == nil && filepath.IsLocal(local.Path) {
		local.Path = c.Path(local.Path)
		if digest, err := digestOf(ctx, local.Path, ""); err == nil && digest == local.Digest {
			return local, nil
		}
	}
	if err := context.Cause(ctx); err != nil {
		return Local{}, err
	}
	return Local{}, errors.New("its copy in the cache is damaged, and --offline is set; `seatrial prepare` fetches it again")
}

// keep stores at most limit bytes. accept sees the whole file first, and gives its name or refuses it.
func (c sourceCache) keep(r io.Reader, limit int64, accept func(file string) (string, error)) (Local, error) {
	var local Local
	err := c.InTemp(func(dir string) (err error) {
		file := filepath.Join(dir, "download")
		if local.Digest, err = writeFile(file, r, limit); err != nil {
			return err
		}
		name, err := accept(file)
		if err != nil {
			return err
		}
		local.Path = c.filePath(local.Digest, name)
		return cache.Move(file, local.Path)
	})
	if failure, ok := errors.AsType[*fs.PathError](err); ok { // the disk's, and not the server's
		err = fmt.Errorf("writing to the cache %s: %w", c.Dir, failure.Err)
	}
	return local, err
}

// holds reports whether a sound copy of a file is there already.
func (c sourceCache) holds(digest, name string) (Local, bool) {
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
