// Package source turns the source of a chart, manifest or kustomization into a local file or folder.
// Remote sources come from a mirror folder, or else are downloaded into a cache.
package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/spec"
)

// Options configure a Fetcher.
type Options struct {
	// Mirror is a folder of local copies, listed in its index.yaml. Empty means none.
	Mirror string
	// CacheDir is Seatrial's cache.
	CacheDir string
	// Offline forbids all use of the network.
	Offline bool
	// Out is the folder of the run's reports, which is no part of a local source that holds it.
	Out string
}

// Local is a source on this machine. Callers must not change what is at Path.
type Local struct {
	// Path is a file or folder. A downloaded chart ends in .tgz, and a downloaded manifest in .yaml.
	Path string
	// Name is the source that was really used, with its version resolved and without credentials.
	Name string
	// Version is the version of a chart from a repository, a registry or the mirror, which a constraint has resolved to.
	Version string `json:",omitempty"`
	// Digest is the SHA-256 of the file, or of the names and contents of the files in the folder.
	Digest string
	// IndexDigest is the digest that a Helm repository's index lists for the chart, if that is not Digest.
	IndexDigest string `json:",omitempty"`
	// Mirror is the mirror's copy, if that was used.
	Mirror string
	// Out is how the names of the run's own reports start, such as "seatrial-out/", if they are in the folder.
	Out string
}

// A Fetcher gets each source once. It is safe for concurrent use.
type Fetcher struct {
	mirror  mirror
	cache   sourceCache
	offline bool
	out     string
	client  *http.Client
	limits  limits
	fetched cache.Memo[Local]
}

// Open reads the mirror's index, if there is a mirror. It dials nothing.
func Open(o Options) (*Fetcher, error) {
	dir, err := cache.Open(o.CacheDir, "sources")
	if err != nil {
		return nil, err
	}
	f := &Fetcher{cache: sourceCache{dir}, offline: o.Offline, out: o.Out, client: newClient(), limits: defaultLimits}
	if o.Mirror != "" {
		if f.mirror, err = readMirror(o.Mirror); err != nil {
			return nil, fmt.Errorf("--mirror: %w", err)
		}
	}
	return f, nil
}

// Offline reports whether the network is forbidden.
func (f *Fetcher) Offline() bool { return f.offline }

// Fetch returns s as a local file or folder. A failure is not remembered.
func (f *Fetcher) Fetch(ctx context.Context, s spec.Source) (Local, error) {
	key := s.String()
	if s.BuiltFrom != nil {
		key += "\n" + s.BuiltFrom.String()
	}
	local, err := f.fetched.Do(ctx, key, func(ctx context.Context) (Local, error) { return f.fetch(ctx, s) })
	if err != nil {
		return Local{}, fmt.Errorf("%s: %w", publicName(s), err)
	}
	return local, nil
}

func (f *Fetcher) fetch(ctx context.Context, s spec.Source) (Local, error) {
	if s.BuiltFrom != nil && !isRelease(s.Version) {
		s = *s.BuiltFrom
	}
	s = canonical(s)
	if s.URL == "" && s.Repo == "" && s.Git == "" {
		if s.Path == "" {
			return Local{}, errors.New("the source is empty")
		}
		t := new(tree)
		t.out, _ = os.Stat(f.out) // one that is not there is in no source
		digest, err := t.digest(ctx, s.Path, "")
		return Local{Path: s.Path, Name: s.Path, Digest: digest, Out: t.outName}, err
	}
	if s.Git != "" {
		if err := checkGit(s); err != nil {
			return Local{}, err
		}
	}
	if local, ok, err := f.mirror.fetch(ctx, s); ok {
		return local, err
	}
	if f.offline && !filepath.IsAbs(s.Git) { // a repository on this machine needs no network
		return f.cache.recall(ctx, s)
	}
	local, err := f.download(ctx, s)
	if err != nil {
		return Local{}, err
	}
	return local, f.cache.remember(s, local)
}

func (f *Fetcher) download(ctx context.Context, s spec.Source) (Local, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, f.limits.time, fmt.Errorf("not downloaded within the limit of %s", f.limits.time))
	defer cancel()
	fetch := f.fromURL
	switch {
	case s.Git != "":
		fetch = f.fromGit
	case s.Repo != "":
		fetch = f.fromRepository
	case isOCI(s.URL):
		fetch = f.fromRegistry
	}
	local, err := fetch(ctx, s)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return local, err
}

// limits bound the download of one source.
type limits struct {
	time time.Duration
	file int64 // a manifest, a chart or a repository's index
	git  int64 // a repository's objects and its tree together
}

var defaultLimits = limits{time: 5 * time.Minute, file: 100 << 20, git: 2 << 30}

func tooLarge(limit int64) error {
	return fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
}
