package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/seatrial/seatrial/internal/source/pull"
	"github.com/seatrial/seatrial/internal/spec"
)

// fromRegistry downloads an oci:// chart, with the user's Docker credentials.
func (f *Fetcher) fromRegistry(ctx context.Context, s spec.Source) (Local, error) {
	ref, err := name.ParseReference(strings.TrimPrefix(s.URL, "oci://"))
	if err != nil {
		return Local{}, errors.New("it is not a valid oci:// reference; credentials belong in `docker login`")
	}
	client, err := pull.NewClient(retryBackoff, nil) // Helm knows nothing of the engine's mirrors
	if err != nil {
		return Local{}, err
	}
	var found []byte
	if _, pinned := ref.(name.Digest); pinned {
		found, err = client.Manifest(ctx, ref)
	} else {
		found, s.Version, err = findVersion(ctx, client, ref.Context(), s.Version)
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
		body, failure := client.Blob(ctx, ref.Context(), layer.Digest)
		if failure != nil {
			return Local{}, failure
		}
		defer body.Close()
		local, err = f.cache.keep(body, f.limits.file, func(string) (string, error) { return file, nil })
	}
	local.Name = publicName(s)
	local.Version = s.Version
	return local, err
}

// findVersion lists the tags only if it must. A tag cannot hold "+", so Helm writes "_" for it.
// See https://github.com/helm/helm/blob/v4.3.3/pkg/registry/client.go
func findVersion(ctx context.Context, client *pull.Client, repo name.Repository, want string) ([]byte, string, error) {
	get := func(version string) ([]byte, error) {
		return client.Manifest(ctx, repo.Tag(strings.ReplaceAll(version, "+", "_")))
	}
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(want, "v")); err == nil {
		found, err := get(want)
		if !isAbsent(err) {
			return found, want, err
		}
	}
	tags, err := client.Tags(ctx, repo)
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

func chartLayer(manifest []byte) (v1.Descriptor, error) {
	m, err := v1.ParseManifest(bytes.NewReader(manifest))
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
