package images

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
)

// A publicAnswer is what a registry said to a request without credentials. A failure is remembered too.
type publicAnswer struct {
	digest string
	err    error
}

// Public returns the digest that anybody gets for ref: without credentials, from its own registry,
// past overrides, archives and the cache. A refusal wraps ErrMissing. Each reference is asked once.
func (s *Store) Public(ctx context.Context, ref string) (digest string, err error) {
	parsed, err := parse(ref)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrMissing, err)
	}
	p, err := share(ctx, s.tasks, &s.published, parsed.Name(), func(ctx context.Context) (publicAnswer, error) {
		digest, err := s.upstream.askPublic(ctx, parsed)
		return publicAnswer{digest, err}, nil
	})
	if err := errors.Join(err, p.err); err != nil {
		return "", fmt.Errorf("%s: %w", ref, err)
	}
	return p.digest, nil
}

func (u *upstream) askPublic(ctx context.Context, ref name.Reference) (string, error) {
	host := ref.Context().RegistryStr()
	if host == localRegistry {
		return "", fmt.Errorf("%w: %s is no public registry", ErrMissing, host)
	}
	if u.client == nil {
		return "", fmt.Errorf("%s cannot be asked, because --offline is set", host)
	}
	public := u.client.Public()
	ctx, cancel := context.WithTimeout(ctx, u.idleTimeout)
	defer cancel()
	// Docker Hub does not count a HEAD against its rate limit. If one fails, the GET says why.
	if d, err := public.Head(ctx, ref); err == nil && (d.MediaType.IsImage() || d.MediaType.IsIndex()) {
		return d.Digest.String(), nil
	}
	m, err := getManifest(ctx, public, ref)
	if err != nil {
		return "", err
	}
	return m.digest.String(), nil
}
