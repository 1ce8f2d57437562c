package source

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/spec"
)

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
