package images

import (
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// offers are the digests that a mirror has named to its nodes. A node asks for a tag and then for
// digests, which must lead to the same place as the tag did. No other blob is served.
type offers struct {
	mu       sync.Mutex
	byDigest map[v1.Hash]map[string]offer // then by repository
}

type offer struct {
	content  content
	manifest *manifest      // if it is one, and has been read
	blob     *v1.Descriptor // if it is one
}

// add offers m and all that it lists.
func (o *offers) add(repo string, c content, m *manifest) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.put(repo, m.digest, offer{content: c, manifest: m})
	for _, d := range m.children {
		if o.byDigest[d.Digest][repo].manifest == nil {
			o.put(repo, d.Digest, offer{content: c})
		}
	}
	for _, d := range m.blobs {
		o.put(repo, d.Digest, offer{content: c, blob: &d})
	}
}

func (o *offers) put(repo string, digest v1.Hash, what offer) {
	if o.byDigest == nil {
		o.byDigest = map[v1.Hash]map[string]offer{}
	}
	if o.byDigest[digest] == nil {
		o.byDigest[digest] = map[string]offer{}
	}
	o.byDigest[digest][repo] = what
}

func (o *offers) find(repo, digest string) (offer, v1.Hash, bool) {
	hash, err := v1.NewHash(digest)
	if err != nil {
		return offer{}, hash, false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	what, ok := o.byDigest[hash][repo]
	return what, hash, ok
}

func (o *offers) includes(digest v1.Hash) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.byDigest[digest] != nil
}
