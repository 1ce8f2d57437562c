package source

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/internal/spec"
)

// A mirror lists local copies of remote sources.
type mirror []mirrored

type mirrored struct {
	remote spec.Source
	path   string
	listed string // file and line
}

// fetch returns the copy of s, or else of what s is built from. The flag says whether one is listed.
func (m mirror) fetch(ctx context.Context, s spec.Source) (Local, bool, error) {
	found, ok := m.find(s)
	if !ok && s.BuiltFrom != nil {
		found, ok = m.find(canonical(*s.BuiltFrom))
	}
	if !ok {
		return Local{}, false, nil
	}
	digest, err := digestOf(ctx, found.path, "")
	if err != nil {
		return Local{}, true, fmt.Errorf("the copy listed at %s: %w", found.listed, err)
	}
	local := Local{Path: found.path, Name: publicName(found.remote), Version: found.remote.Version, Digest: digest, Mirror: found.path}
	return local, true, nil
}

func (m mirror) find(s spec.Source) (mirrored, bool) {
	if s.Git != "" {
		return m.findGit(s)
	}
	var candidates []mirrored
	var versions []string
	for _, e := range m {
		if e.remote.Git == "" && e.remote.Chart == s.Chart && sameAddress(e.remote.URL, s.URL) && sameAddress(e.remote.Repo, s.Repo) {
			candidates = append(candidates, e)
			versions = append(versions, e.remote.Version)
		}
	}
	if len(candidates) > 0 && s.URL != "" && !isOCI(s.URL) {
		return candidates[0], true // a plain URL has no versions
	}
	i, err := pickVersion(versions, s.Version)
	if err != nil {
		return mirrored{}, false
	}
	return candidates[i], true
}

// findGit returns the entry for s.Dir, or else the part of the nearest folder above it that has it.
func (m mirror) findGit(s spec.Source) (mirrored, bool) {
	var best mirrored
	nearest := -1
	for _, e := range m {
		if e.remote.Git == "" || !sameRepository(e.remote.Git, s.Git) || !sameRef(e.remote.Ref, s.Ref) {
			continue
		}
		if e.remote.Dir == s.Dir {
			return e, true
		}
		below, ok := strings.CutPrefix("/"+s.Dir, strings.TrimSuffix("/"+e.remote.Dir, "/")+"/")
		if !ok || len(e.remote.Dir) <= nearest {
			continue
		}
		path := filepath.Join(e.path, below)
		if _, err := os.Stat(path); err == nil {
			best = e
			nearest = len(e.remote.Dir)
			best.path = path
			best.remote.Dir = s.Dir
		}
	}
	return best, nearest >= 0
}
