package images

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// A publication is a registry's answer to a stranger.
type publication struct {
	digest string
	err    error
}

// Public returns the digest that a stranger gets for ref: without credentials, from its own registry,
// past overrides, archives and the cache. A refusal wraps ErrMissing. Each reference is asked once.
func (s *Store) Public(ctx context.Context, ref string) (digest string, err error) {
	parsed, err := parse(ref)
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrMissing, err)
	}
	p, err := s.published.do(ctx, s.tasks, parsed.Name(), func(ctx context.Context) (publication, error) {
		digest, err := s.upstream.askAnonymously(ctx, parsed)
		return publication{digest, err}, nil
	})
	if err := errors.Join(err, p.err); err != nil {
		return "", fmt.Errorf("%s: %w", ref, err)
	}
	return p.digest, nil
}

func (u *upstream) askAnonymously(ctx context.Context, ref name.Reference) (string, error) {
	host := ref.Context().RegistryStr()
	if host == localRegistry {
		return "", fmt.Errorf("%w: %s is no public registry", ErrMissing, host)
	}
	if u.puller == nil {
		return "", fmt.Errorf("%s cannot be asked, because --offline is set", host)
	}
	stranger, err := remote.NewPuller(remote.WithUserAgent("seatrial"), remote.WithRetryBackoff(retryBackoff))
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, u.patience)
	defer cancel()
	// Docker Hub does not count a HEAD against its rate limit. If one fails, the GET says why.
	if d, err := stranger.Head(ctx, ref); err == nil && (d.MediaType.IsImage() || d.MediaType.IsIndex()) {
		return d.Digest.String(), nil
	}
	m, err := getManifest(ctx, stranger, ref)
	if err != nil {
		return "", err
	}
	return m.digest.String(), nil
}
