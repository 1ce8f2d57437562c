package pull

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/seatrial/seatrial/internal/rescue"
)

const (
	maxErrorBody = 64 << 10
	// Hiding a shorter password would garble the error codes around it.
	shortestSecret = 4
)

var errHelper = errors.New("reading your registry login")

// A keychain is the user's logins.
type keychain struct {
	found sync.Map // the repositories for which there is one
	// usedAny is set once there was one for any, which may be a mirror's.
	usedAny atomic.Bool
}

func (k *keychain) used(target authn.Resource) bool {
	_, ok := k.found.Load(target.String())
	return ok
}

func (k *keychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	auth, err := authn.NewMultiKeychain(authn.DefaultKeychain, podmanLogins{}).Resolve(target)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errHelper, err)
	}
	if auth != authn.Anonymous {
		k.found.Store(target.String(), true)
		k.usedAny.Store(true)
	}
	return auth, nil
}

// ResolveContext heeds the context that the default keychain ignores. A helper hangs while a key ring is locked.
func (k *keychain) ResolveContext(ctx context.Context, target authn.Resource) (authn.Authenticator, error) {
	auth, err := rescue.Interruptible(ctx, func() (authn.Authenticator, error) { return k.Resolve(target) })
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("waiting for Docker's credential helper: %w", err)
	}
	return auth, err
}

// withoutSecrets takes a request's credentials out of a refusal, whose body becomes the text of an error.
type withoutSecrets struct{ http.RoundTripper }

func (w withoutSecrets) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := w.RoundTripper.RoundTrip(req)
	if err != nil || resp.StatusCode < http.StatusBadRequest {
		return resp, err
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		return nil, err
	}
	text := string(body)
	_, token, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	_, password, _ := req.BasicAuth()
	for _, secret := range []string{token, password} {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, "REDACTED")
		}
	}
	resp.Body = io.NopCloser(strings.NewReader(text))
	resp.ContentLength = int64(len(text))
	return resp, nil
}
