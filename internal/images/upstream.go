package images

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/seatrial/seatrial/internal/source/login"
)

var errNotCached = fmt.Errorf("%w: it is in no --images archive and not in the cache, and --offline is set; `seatrial prepare` fetches it", ErrMissing)

// retryBackoff spaces the three tries of a request that a registry answers with 429 or 5xx.
var retryBackoff = remote.Backoff{Duration: time.Second, Factor: 3, Jitter: 0.1, Steps: 3}

// upstream is the real registries, behind the cache.
type upstream struct {
	tasks    *tasks
	cache    cache
	puller   *remote.Puller // nil when offline
	patience time.Duration  // for a manifest, and for each next byte of a blob
	deadline time.Duration  // for all of a blob

	images memo[*resolved]

	mu        sync.Mutex
	downloads map[v1.Hash]*download // running, or ended well
}

func newUpstream(t *tasks, c cache, offline bool) (*upstream, error) {
	u := &upstream{tasks: t, cache: c, patience: time.Minute, deadline: time.Hour, downloads: map[v1.Hash]*download{}}
	if offline {
		return u, nil
	}
	var err error
	u.puller, err = login.NewPuller(
		remote.WithRetryBackoff(retryBackoff),
		remote.WithJobs(256), // nodes limit themselves, and a download queued here would look stalled
	)
	return u, err
}

func (u *upstream) resolve(ctx context.Context, ref name.Reference) (*resolved, error) {
	return u.images.do(ctx, u.tasks, ref.Name(), func(ctx context.Context) (*resolved, error) {
		repo := repository{u, ref.Context()}
		if u.puller == nil {
			return repo.resolveCached(ctx, ref)
		}
		top, err := u.lookup(ctx, ref)
		if err != nil {
			return nil, err
		}
		return descend(ctx, repo, top, "upstream", ref.Context().RegistryStr())
	})
}

// lookup asks the registry what ref names now.
func (u *upstream) lookup(ctx context.Context, ref name.Reference) (*manifest, error) {
	ctx, cancel := context.WithTimeout(ctx, u.patience)
	defer cancel()
	// Docker Hub does not count a HEAD against its rate limit. If one fails, the GET says why.
	if m := u.cache.lookup(ref); m != nil {
		if d, err := u.puller.Head(ctx, ref); err == nil && d.Digest == m.digest {
			return m, nil
		}
	}
	m, err := getManifest(ctx, u.puller, ref)
	if errors.Is(err, ErrMissing) {
		if err := u.cache.forget(ref); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, err
	}
	return m, u.cache.remember(ref, m)
}

func getManifest(ctx context.Context, p *remote.Puller, ref name.Reference) (*manifest, error) {
	d, err := p.Get(ctx, ref)
	if refused(err) {
		return nil, fmt.Errorf("%w: %.400w", ErrMissing, err)
	} else if err != nil {
		return nil, fmt.Errorf("asking %s: %.400w", ref.Context().RegistryStr(), err)
	}
	m, err := parseManifest(d.Manifest)
	if err != nil {
		return nil, fmt.Errorf("the answer of %s: %w", ref.Context().RegistryStr(), err)
	}
	return m, nil
}

// refused reports whether a registry said that it will not give this image, as opposed to not now.
// Docker Hub and others answer 401 or 403 for a repository that does not exist.
func refused(err error) bool {
	answer, ok := errors.AsType[*transport.Error](err)
	if !ok || answer.StatusCode == http.StatusTooManyRequests || answer.StatusCode >= http.StatusInternalServerError {
		return false
	}
	for _, d := range answer.Errors {
		switch d.Code {
		case transport.TooManyRequestsErrorCode:
			return false
		case transport.NameUnknownErrorCode, transport.ManifestUnknownErrorCode, transport.NameInvalidErrorCode:
			return true
		}
	}
	return answer.StatusCode == http.StatusUnauthorized || answer.StatusCode == http.StatusForbidden || answer.StatusCode == http.StatusNotFound
}
