package images

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// grammar is what a kubelet accepts as an image. Package name is laxer: it takes "app:" and "a//b".
var grammar = func() *regexp.Regexp {
	const (
		label     = `[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?`
		host      = `(?:` + label + `(?:\.` + label + `)*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?`
		component = `[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*`
	)
	return regexp.MustCompile(`^(?:` + host + `/)?` + component + `(?:/` + component + `)*` +
		`(?::\w[\w.-]{0,127})?(?:@sha(?:256|512):[a-f0-9]+)?$`)
}()

// parse reads a reference. The result's Name is the same for all spellings of it,
// and leaves out a tag that comes with a digest, as a node does.
func parse(ref string) (name.Reference, error) {
	if !grammar.MatchString(ref) {
		return nil, fmt.Errorf("%q is not a valid image reference", ref)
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
