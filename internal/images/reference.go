package images

import (
	_ "crypto/sha512" // for digests of that kind in package reference
	"fmt"
	"strings"

	"github.com/distribution/reference"
	"github.com/google/go-containerregistry/pkg/name"
)

// parse reads a reference. The result's Name is the same for all spellings of it,
// and leaves out a tag that comes with a digest, as a node does.
func parse(ref string) (name.Reference, error) {
	// This is the kubelet's check. Package name is laxer: it takes "app:" and "a//b".
	// See https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/util/parsers/parsers.go
	if _, err := reference.ParseNormalizedNamed(ref); err != nil {
		return nil, fmt.Errorf("%q is not a valid image reference: %w", ref, err)
	}
	if rest, ok := strings.CutPrefix(ref, "registry-1.docker.io/"); ok {
		ref = name.DefaultRegistry + "/" + rest
	}
	parsed, err := name.ParseReference(ref)
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid image reference: %w", ref, err)
	}
	return parsed, nil
}

// SameName reports whether ref belongs to the override key name: whether both are in
// the same repository, whatever their spelling, tag or digest.
func SameName(name, ref string) bool {
	a, errA := parse(name)
	b, errB := parse(ref)
	return errA == nil && errB == nil && a.Context().Name() == b.Context().Name()
}
