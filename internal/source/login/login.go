// Package login gives registry clients the credentials of docker login or podman login.
package login

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

const (
	maxErrorBody = 64 << 10
	// Hiding a shorter password would garble the error codes around it.
	shortestSecret = 4
)

// NewPuller returns a client with the user's pull rights. It waits for a credential helper
// no longer than a request's context lasts, and its errors repeat no credential.
func NewPuller(options ...remote.Option) (*remote.Puller, error) {
	return remote.NewPuller(append([]remote.Option{
		remote.WithAuthFromKeychain(keychain{authn.DefaultKeychain}),
		remote.WithTransport(discreet{remote.DefaultTransport}),
		remote.WithUserAgent("seatrial"),
	}, options...)...)
}

// keychain adds the context that the default one ignores. A helper hangs while a key ring is locked.
type keychain struct{ authn.Keychain }

func (k keychain) ResolveContext(ctx context.Context, target authn.Resource) (authn.Authenticator, error) {
	var auth authn.Authenticator
	done := make(chan error, 1)
	go func() {
		var err error
		auth, err = k.Resolve(target)
		done <- err
	}()
	select {
	case err := <-done:
		return auth, err
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for Docker's credential helper: %w", context.Cause(ctx))
	}
}

// discreet takes a request's credentials out of a refusal, whose body becomes the text of an error.
type discreet struct{ http.RoundTripper }

func (d discreet) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := d.RoundTripper.RoundTrip(req)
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
	resp.Body, resp.ContentLength = io.NopCloser(strings.NewReader(text)), int64(len(text))
	return resp, nil
}
