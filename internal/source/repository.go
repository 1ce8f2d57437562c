package source

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// ErrArchiveAbsent marks a version of a chart that its repository's index lists, and whose archive is not there.
var ErrArchiveAbsent = errors.New("the repository's index lists this version, but its archive is not there")

// isAbsent reports whether a server has said that it lacks a file. A 403 may be about credentials, and does not count.
func isAbsent(err error) bool {
	status, _ := errors.AsType[statusError](err)
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		status = statusError(answer.StatusCode)
	}
	return status == http.StatusNotFound || status == http.StatusGone || errors.Is(err, ErrNoVersion)
}

// fromRepository downloads a chart from a Helm repository.
func (f *Fetcher) fromRepository(ctx context.Context, s spec.Source) (Local, error) {
	repo, err := url.Parse(s.Repo)
	if err != nil {
		return Local{}, errors.New("it is not a valid URL")
	}
	index := repo.JoinPath("index.yaml")
	releases, err := get(ctx, f, index.String(), func(body io.Reader) ([]indexEntry, error) {
		return readReleases(body, s.Chart, f.limits.file)
	})
	if err != nil {
		return Local{}, fmt.Errorf("the repository's index.yaml: %w", err)
	}
	versions := lists.Map(releases, func(r indexEntry) string { return r.Version })
	i, err := pickVersion(versions, s.Version)
	if err != nil {
		return Local{}, err
	}
	local, err := f.fetchRelease(ctx, index, s.Chart, releases[i])
	if isAbsent(err) {
		return Local{}, fmt.Errorf("%w: %w", ErrArchiveAbsent, err)
	}
	s.Version = versions[i]
	local.Name = publicName(s)
	local.Version = s.Version
	return local, err
}

func (f *Fetcher) fetchRelease(ctx context.Context, index *url.URL, chart string, r indexEntry) (Local, error) {
	if len(r.URLs) == 0 {
		return Local{}, fmt.Errorf("%w: it has no URL for %s", ErrArchiveAbsent, r.Version)
	}
	if isOCI(r.URLs[0]) {
		return f.fromRegistry(ctx, canonical(spec.Source{URL: r.URLs[0], Version: r.Version}))
	}
	address, err := index.Parse(r.URLs[0])
	if err != nil {
		return Local{}, fmt.Errorf("the repository lists an invalid URL for version %s", r.Version)
	}
	// As in Helm, the repository's credentials go to its own host only.
	// See https://github.com/helm/helm/blob/v4.3.3/pkg/getter/httpgetter.go
	if address.Scheme == index.Scheme && address.Host == index.Host {
		if address.User == nil {
			address.User = index.User
		}
		if address.RawQuery == "" {
			address.RawQuery = index.RawQuery
		}
	}
	name := fileName(chart+"-"+r.Version, ".tgz")
	want := strings.ToLower(strings.TrimPrefix(r.Digest, "sha256:"))
	if len(want) == 64 && commitLike.MatchString(want) {
		if local, ok := f.cache.holds("sha256:"+want, name); ok {
			return local, nil
		}
	}
	local, err := get(ctx, f, address.String(), func(body io.Reader) (Local, error) {
		return f.cache.keep(body, f.limits.file, func(file string) (string, error) { return name, checkArchive(file) })
	})
	if err != nil {
		return Local{}, fmt.Errorf("%s: %w", masked(address.String()), err)
	}
	if want != "" && local.Digest != "sha256:"+want { // which Helm accepts
		local.IndexDigest = "sha256:" + want
	}
	return local, nil
}

// maxDecoded bounds the YAML that is decoded, which takes some twenty times its size in memory.
const maxDecoded = 4 << 20

// An indexEntry is one version of a chart in the index of a Helm repository.
type indexEntry struct {
	Version string   `json:"version" yaml:"version"`
	URLs    []string `json:"urls" yaml:"urls"`
	Digest  string   `json:"digest" yaml:"digest"`
}

// readReleases returns the releases of chart from an index of at most limit bytes. Helm's repo.LoadIndexFile
// decodes all of an index, which for the tens of megabytes of a large repository would break the bound on memory.
// See https://github.com/helm/helm/blob/v3.22.1/pkg/repo/index.go
func readReleases(r io.Reader, chart string, limit int64) ([]indexEntry, error) {
	limited := &io.LimitedReader{R: r, N: limit + 1}
	head, err := io.ReadAll(io.LimitReader(limited, maxDecoded))
	if err != nil {
		return nil, err
	}
	var index struct {
		Entries map[string][]indexEntry `json:"entries" yaml:"entries"`
	}
	switch whole := io.MultiReader(bytes.NewReader(head), limited); {
	case len(head) < maxDecoded:
		err = yaml.Unmarshal(head, &index)
	case head[0] == '{':
		err = json.NewDecoder(whole).Decode(&index)
	default:
		var part []byte
		if part, err = excerpt(whole, chart); err == nil {
			err = yaml.Unmarshal(part, &index)
		}
	}
	switch {
	case limited.N == 0:
		return nil, tooLarge(limit)
	case err != nil:
		return nil, fmt.Errorf("it is not the index of a Helm repository: %.300w", err)
	case len(index.Entries[chart]) == 0:
		return nil, fmt.Errorf("it lists no chart %q", chart)
	}
	return index.Entries[chart], nil
}

// excerpt cuts one chart's entry out of a large index, which is in block style as Helm writes it.
func excerpt(r io.Reader, chart string) ([]byte, error) {
	part := []byte("entries:\n")
	var inEntries, inChart bool
	var chartIndent int
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxDecoded)
	for lines.Scan() {
		line := lines.Text()
		text := strings.TrimSpace(line)
		switch indent := len(line) - len(strings.TrimLeft(line, " ")); {
		case text == "" || text[0] == '#':
		case indent == 0:
			inEntries = text == "entries:"
			inChart = false
		case inEntries && (chartIndent == 0 || indent == chartIndent) && text[0] != '-':
			chartIndent = indent
			inChart = strings.Trim(text, `"':`) == chart
		}
		if inChart {
			if part = append(append(part, line...), '\n'); len(part) > 2*maxDecoded {
				return nil, errors.New("the chart's entry is too long")
			}
		}
	}
	return part, lines.Err()
}
