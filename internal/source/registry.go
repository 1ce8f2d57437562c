package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/seatrial/seatrial/internal/source/login"
	"github.com/seatrial/seatrial/internal/spec"
)

// fromRegistry downloads an oci:// chart, with the user's Docker credentials.
func (f *Fetcher) fromRegistry(ctx context.Context, s spec.Source) (Local, error) {
	ref, err := name.ParseReference(strings.TrimPrefix(s.URL, "oci://"))
	if err != nil {
		return Local{}, errors.New("it is not a valid oci:// reference; credentials belong in `docker login`")
	}
	puller, err := login.NewPuller(remote.WithRetryBackoff(retryBackoff))
	if err != nil {
		return Local{}, err
	}
	var found *remote.Descriptor
	if _, pinned := ref.(name.Digest); pinned {
		found, err = puller.Get(ctx, ref)
	} else {
		found, s.Version, err = findVersion(ctx, puller, ref.Context(), s.Version)
	}
	if err != nil {
		return Local{}, err
	}
	layer, err := chartLayer(found)
	if err != nil {
		return Local{}, err
	}
	file := fileName(strings.TrimSuffix(path.Base(ref.Context().RepositoryStr())+"-"+s.Version, "-"), ".tgz")
	local, ok := f.cache.holds(layer.Digest.String(), file)
	if !ok {
		local, err = f.fetchLayer(ctx, puller, ref.Context().Digest(layer.Digest.String()), file)
	}
	local.Name = publicName(s)
	return local, err
}

// findVersion lists the tags only if it must. A tag cannot hold "+", so Helm writes "_" for it.
func findVersion(ctx context.Context, puller *remote.Puller, repo name.Repository, want string) (*remote.Descriptor, string, error) {
	get := func(version string) (*remote.Descriptor, error) {
		return puller.Get(ctx, repo.Tag(strings.ReplaceAll(version, "+", "_")))
	}
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(want, "v")); err == nil {
		found, err := get(want)
		if answer, ok := errors.AsType[*transport.Error](err); !ok || answer.StatusCode != http.StatusNotFound {
			return found, want, err
		}
	}
	tags, err := puller.List(ctx, repo)
	if err != nil {
		return nil, "", err
	}
	var versions []string
	for _, tag := range tags {
		version := strings.ReplaceAll(tag, "_", "+")
		// A tag such as a date or a commit is no version, though a lenient parser reads it as one.
		if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err == nil || version == want {
			versions = append(versions, version)
		}
	}
	i, err := pickVersion(versions, want)
	if err != nil {
		return nil, "", err
	}
	found, err := get(versions[i])
	return found, versions[i], err
}

func chartLayer(found *remote.Descriptor) (v1.Descriptor, error) {
	m, err := v1.ParseManifest(strings.NewReader(string(found.Manifest)))
	if err != nil {
		return v1.Descriptor{}, fmt.Errorf("reading its manifest: %w", err)
	}
	i := slices.IndexFunc(m.Layers, func(d v1.Descriptor) bool {
		return d.MediaType == "application/vnd.cncf.helm.chart.content.v1.tar+gzip" ||
			d.MediaType == "application/tar+gzip" // before Helm 3.7
	})
	if i < 0 {
		return v1.Descriptor{}, errors.New("it is not a Helm chart: no layer has a chart's media type")
	}
	return m.Layers[i], nil
}

func (f *Fetcher) fetchLayer(ctx context.Context, puller *remote.Puller, ref name.Digest, file string) (Local, error) {
	layer, err := puller.Layer(ctx, ref)
	if err != nil {
		return Local{}, err
	}
	body, err := layer.Compressed() // fails at its end unless the digest holds
	if err != nil {
		return Local{}, err
	}
	local, err := f.cache.keep(body, f.limits.file, func(string, string) (string, error) { return file, nil })
	return local, errors.Join(err, body.Close())
}
