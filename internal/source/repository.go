package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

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
