package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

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

const maxMirrorIndex = 4 << 20

// mirrorIndex is the index.yaml of a mirror.
type mirrorIndex struct {
	Version int           `yaml:"version"`
	Sources []mirrorEntry `yaml:"sources"`
}

type mirrorEntry struct {
	Remote remoteSource `yaml:"remote"`
	Path   string       `yaml:"path"`
}

type remoteSource struct {
	source spec.Source
	line   int
}

// UnmarshalYAML reads an address, or a mapping of one of the three forms.
func (r *remoteSource) UnmarshalYAML(node *yaml.Node) error {
	s := &r.source
	r.line = node.Line
	if node.Kind == yaml.ScalarNode {
		s.URL = node.Value
	} else {
		var values map[string]string
		if err := node.Decode(&values); err != nil {
			return err
		}
		fields := map[string]*string{
			"url": &s.URL, "repo": &s.Repo, "chart": &s.Chart, "version": &s.Version, "git": &s.Git, "ref": &s.Ref, "dir": &s.Dir,
		}
		for key, value := range values {
			if fields[key] == nil {
				return fmt.Errorf("line %d: a remote has no key %q", node.Line, key)
			}
			*fields[key] = value
		}
	}
	switch *s {
	case spec.Source{URL: s.URL, Version: s.Version}:
		if strings.Contains(s.URL, "://") {
			return nil
		}
	case spec.Source{Repo: s.Repo, Chart: s.Chart, Version: s.Version}:
		if s.Repo != "" && s.Chart != "" {
			return nil
		}
	case spec.Source{Git: s.Git, Ref: s.Ref, Dir: s.Dir}:
		if s.Git != "" {
			return nil
		}
	}
	return fmt.Errorf("line %d: a remote is a URL, {url, version}, {repo, chart, version} or {git, ref, dir}", node.Line)
}

func readMirror(dir string) (mirror, error) {
	file := filepath.Join(dir, "index.yaml")
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	index, err := decodeMirrorIndex(f)
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var m mirror
	for _, e := range index.Sources {
		if !filepath.IsAbs(e.Path) {
			e.Path = filepath.Join(dir, e.Path)
		}
		m = append(m, mirrored{remote: canonical(e.Remote.source), path: e.Path, listed: fmt.Sprintf("%s:%d", file, e.Remote.line)})
	}
	return m, nil
}

func decodeMirrorIndex(r io.Reader) (mirrorIndex, error) {
	limited := &io.LimitedReader{R: r, N: maxMirrorIndex + 1}
	decoder := yaml.NewDecoder(limited)
	decoder.KnownFields(true)
	var index mirrorIndex
	switch err := decoder.Decode(&index); {
	case limited.N == 0:
		return index, fmt.Errorf("it is larger than the limit of %d MiB", maxMirrorIndex>>20)
	case err != nil && !errors.Is(err, io.EOF):
		return index, errors.New(masked(err.Error()))
	case index.Version != 1:
		return index, errors.New("it must say `version: 1`")
	}
	for i, e := range index.Sources {
		if e.Remote.line == 0 {
			return index, fmt.Errorf("source %d has no remote", i+1)
		}
		if e.Path == "" {
			return index, fmt.Errorf("line %d: this source has no path", e.Remote.line)
		}
	}
	return index, nil
}
