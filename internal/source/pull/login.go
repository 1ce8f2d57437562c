package pull

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/docker/cli/cli/config"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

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

// podmanLogins reads what podman login has stored. The default keychain does so only where Docker has no config.json:
// see https://github.com/google/go-containerregistry/blob/v0.22.1/pkg/authn/keychain.go.
type podmanLogins struct{}

func (podmanLogins) Resolve(target authn.Resource) (authn.Authenticator, error) {
	folder := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), os.Getenv("XDG_CONFIG_HOME"), os.ExpandEnv("$HOME/.config"))
	path := cmp.Or(os.Getenv("REGISTRY_AUTH_FILE"), filepath.Join(folder, "containers", "auth.json"))
	text, _ := os.ReadFile(path) // most users have none, and an empty one has no login
	file, err := config.LoadFromReader(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	registry := target.RegistryStr()
	if registry == name.DefaultRegistry {
		registry = "docker.io"
	}
	login := file.AuthConfigs[registry]
	if login.Password == "" {
		return authn.Anonymous, nil
	}
	return &authn.Basic{Username: login.Username, Password: login.Password}, nil
}

// TookCredentials reports whether an image that was just fetched may be one that a stranger could not fetch.
// A login does not say so, since many log in to a public registry for its rate limit.
func (c *Client) TookCredentials(ctx context.Context, ref name.Reference) bool {
	if c.hosts.identified.Load() {
		return true
	}
	if !c.logins.usedAny.Load() {
		return false
	}
	_, err := c.Public().Head(ctx, ref)
	return err != nil
}
