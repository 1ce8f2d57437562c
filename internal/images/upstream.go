package images

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/seatrial/seatrial/internal/cache"
	"github.com/seatrial/seatrial/internal/source/pull"
)

var errNotCached = fmt.Errorf(
	"%w: it is in no --images archive and not in the cache, and --offline is set; `seatrial prepare` fetches it", ErrMissing)

// retryBackoff spaces the three tries of a request that a registry answers with 429 or 5xx.
var retryBackoff = remote.Backoff{Duration: time.Second, Factor: 3, Jitter: 0.1, Steps: 3}

// upstream is the real registries, behind the cache.
type upstream struct {
	tasks       *tasks
	arch        arch
	cache       imageCache
	client      *pull.Client  // nil when offline
	idleTimeout time.Duration // for a manifest, and for each next byte of a blob
	blobTimeout time.Duration // for all of a blob

	images cache.Memo[*resolved]

	mu        sync.Mutex
	downloads map[v1.Hash]*download // running, or ended well
}

func (u *upstream) resolve(ctx context.Context, ref name.Reference) (*resolved, error) {
	return share(ctx, u.tasks, &u.images, ref.Name(), func(ctx context.Context) (*resolved, error) {
		repo := repository{u, ref.Context()}
		if u.client == nil {
			return repo.resolveCached(ctx, ref)
		}
		top, err := u.lookup(ctx, ref)
		if err != nil {
			return nil, err
		}
		if err := u.notePrivate(ctx, ref); err != nil {
			return nil, err
		}
		return u.arch.descend(ctx, repo, top, "upstream", ref.Context().RegistryStr())
	})
}

// notePrivate marks the cache as one that must not be shared, if an image took credentials. The action looks for the mark.
func (u *upstream) notePrivate(ctx context.Context, ref name.Reference) error {
	ctx, cancel := context.WithTimeout(ctx, u.idleTimeout)
	defer cancel()
	if !u.client.TookCredentials(ctx, ref) {
		return nil
	}
	return u.cache.Write(u.cache.Path("private"), nil)
}

// lookup asks the registry what ref names now.
func (u *upstream) lookup(ctx context.Context, ref name.Reference) (*manifest, error) {
	ctx, cancel := context.WithTimeout(ctx, u.idleTimeout)
	defer cancel()
	// Docker Hub does not count a HEAD against its rate limit. If one fails, the GET says why.
	if m := u.cache.lookup(ref); m != nil {
		if d, err := u.client.Head(ctx, ref); err == nil && d.Digest == m.digest {
			return m, nil
		}
	}
	m, err := getManifest(ctx, u.client, ref)
	if errors.Is(err, ErrMissing) {
		return nil, cmp.Or(u.cache.forget(ref), err)
	} else if err != nil {
		return nil, err
	}
	return m, u.cache.remember(ref, m)
}

func getManifest(ctx context.Context, client *pull.Client, ref name.Reference) (*manifest, error) {
	body, err := client.Manifest(ctx, ref)
	if pull.Refused(err) {
		return nil, fmt.Errorf("%w: %.400w", ErrMissing, err)
	} else if err != nil {
		return nil, fmt.Errorf("asking %s: %.400w", ref.Context().RegistryStr(), err)
	}
	m, err := parseManifest(body)
	if err != nil {
		return nil, fmt.Errorf("the answer of %s: %w", ref.Context().RegistryStr(), err)
	}
	return m, nil
}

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
