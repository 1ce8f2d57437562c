package pull

import (
	"context"

	"github.com/google/go-containerregistry/pkg/name"
)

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
