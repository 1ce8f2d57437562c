package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/seatrial/seatrial/internal/spec"
)

// fromRepository downloads a chart from a Helm repository.
func (f *Fetcher) fromRepository(ctx context.Context, s spec.Source) (Local, error) {
	repo, err := url.Parse(s.Repo)
	if err != nil {
		return Local{}, errors.New("it is not a valid URL")
	}
	index := repo.JoinPath("index.yaml")
	var releases []release
	err = f.get(ctx, index.String(), func(body io.Reader) (err error) {
		releases, err = readReleases(body, s.Chart, f.limits.file)
		return err
	})
	if err != nil {
		return Local{}, fmt.Errorf("the repository's index.yaml: %w", err)
	}
	versions := make([]string, len(releases))
	for i, r := range releases {
		versions[i] = r.Version
	}
	i, err := pickVersion(versions, s.Version)
	if err != nil {
		return Local{}, err
	}
	local, err := f.fetchRelease(ctx, index, s.Chart, releases[i])
	s.Version = versions[i]
	local.Name = publicName(s)
	return local, err
}

func (f *Fetcher) fetchRelease(ctx context.Context, index *url.URL, chart string, r release) (Local, error) {
	if len(r.URLs) == 0 {
		return Local{}, fmt.Errorf("the repository lists no URL for version %s", r.Version)
	}
	if isOCI(r.URLs[0]) {
		return f.fromRegistry(ctx, canonical(spec.Source{URL: r.URLs[0], Version: r.Version}))
	}
	address, err := index.Parse(r.URLs[0])
	if err != nil {
		return Local{}, fmt.Errorf("the repository lists an invalid URL for version %s", r.Version)
	}
	// As in Helm, the repository's credentials go to its own host only.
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
	var local Local
	err = f.get(ctx, address.String(), func(body io.Reader) (err error) {
		local, err = f.cache.keep(body, f.limits.file, func(file, digest string) (string, error) {
			if want != "" && digest != "sha256:"+want {
				return "", fmt.Errorf("it has the digest %s, and the repository's index says sha256:%s", digest, want)
			}
			return name, checkArchive(file)
		})
		return err
	})
	if err != nil {
		return Local{}, fmt.Errorf("%s: %w", redact(address.String()), err)
	}
	return local, nil
}
