// Package pull reads from registries as the user's container engine would: with the logins of docker login
// or podman login, through the engine's mirrors, and trusting its certificate authorities.
package pull

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// A Client is safe for concurrent use. Its errors repeat no credential.
type Client struct {
	hosts           *hosts
	logins          *keychain
	user, anonymous *remote.Puller
	public          bool
	down            *sync.Map // the mirrors that could not be reached, by host
}

// NewClient dials nothing. It calls engineInfo at most once, at the first request, for the JSON of
// `docker info` or `podman info`. Nil stands for no engine.
func NewClient(backoff transport.Backoff, engineInfo func() []byte) (*Client, error) {
	c := &Client{hosts: newHosts(engineInfo), logins: new(keychain), down: new(sync.Map)}
	options := []remote.Option{
		remote.WithTransport(withPrivateNetwork(withoutSecrets{WithRetryAfter(c.hosts)})),
		remote.WithUserAgent("seatrial"),
		remote.WithRetryBackoff(backoff),
		remote.WithJobs(256), // nodes limit themselves, and a download queued here would look stalled
	}
	var err error
	if c.anonymous, err = remote.NewPuller(options...); err != nil {
		return nil, err
	}
	c.user, err = remote.NewPuller(append(options, remote.WithAuthFromKeychain(c.logins))...)
	return c, err
}

// Public returns a client that sees what anybody does: it uses no login and no mirror.
func (c *Client) Public() *Client {
	public := *c
	public.user = c.anonymous
	public.public = true
	return &public
}

// Head describes the manifest that ref names.
func (c *Client) Head(ctx context.Context, ref name.Reference) (*v1.Descriptor, error) {
	return try(ctx, c, ref, func(p *remote.Puller, ref name.Reference) (*v1.Descriptor, error) { return p.Head(ctx, ref) })
}

// Manifest returns the manifest that ref names.
func (c *Client) Manifest(ctx context.Context, ref name.Reference) ([]byte, error) {
	d, err := try(ctx, c, ref, func(p *remote.Puller, ref name.Reference) (*remote.Descriptor, error) { return p.Get(ctx, ref) })
	if err != nil {
		return nil, err
	}
	return d.Manifest, nil
}

// Blob opens a layer or configuration. Reading it fails at its end unless the digest holds.
func (c *Client) Blob(ctx context.Context, repo name.Repository, digest v1.Hash) (io.ReadCloser, error) {
	return try(ctx, c, repo.Digest(digest.String()), func(p *remote.Puller, ref name.Reference) (io.ReadCloser, error) {
		layer, err := p.Layer(ctx, ref.Context().Digest(digest.String()))
		if err != nil {
			return nil, err
		}
		return layer.Compressed()
	})
}

// Tags lists the tags of repo.
func (c *Client) Tags(ctx context.Context, repo name.Repository) ([]string, error) {
	list := func(p *remote.Puller, ref name.Reference) ([]string, error) { return p.List(ctx, ref.Context()) }
	return try(ctx, c, repo.Tag(name.DefaultTag), list)
}

type request[T any] func(*remote.Puller, name.Reference) (T, error)

// try sends a request to each mirror of ref, and then to its registry, whose answer counts.
func try[T any](ctx context.Context, c *Client, ref name.Reference, send request[T]) (none T, _ error) {
	mirrors, origin := []string(nil), ref.Name()
	if !c.public {
		mirrors, origin = c.hosts.settings().locate(ref)
	}
	for _, mirror := range mirrors {
		at, err := c.hosts.parse(ctx, mirror)
		if err != nil {
			continue
		}
		host := at.Context().RegistryStr()
		if _, down := c.down.Load(host); down {
			continue
		}
		if answer, err := tryAt(c, at, send); err == nil {
			return answer, nil
		} else if _, answered := errors.AsType[*transport.Error](err); !answered {
			c.down.Store(host, true) // or each request would wait for it again
		}
	}
	at, err := c.hosts.parse(ctx, origin)
	if err != nil {
		return none, err
	}
	return tryAt(c, at, send)
}

// tryAt falls back on no credentials, which is how a node would ask: an expired login must not hide a public image.
func tryAt[T any](c *Client, ref name.Reference, send request[T]) (T, error) {
	answer, err := send(c.user, ref)
	loginFailed := errors.Is(err, errHelper) || Refused(err) && c.logins.used(ref.Context())
	if c.public || !loginFailed {
		return answer, err
	}
	switch answer, again := send(c.anonymous, ref); {
	case again == nil:
		return answer, nil
	case Refused(again):
		return answer, err
	default:
		return answer, fmt.Errorf("your login was not accepted, and without it: %w", again)
	}
}

// Refused reports whether a registry said that it will not give something, as opposed to not now.
// Docker Hub and others answer 401 or 403 for a repository that does not exist.
func Refused(err error) bool {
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
	status := answer.StatusCode
	return status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound
}
