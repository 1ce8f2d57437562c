package images

import (
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// offers are the digests that a mirror has named to its nodes. A node asks for a tag and then for
// digests, which must lead to the same place as the tag did. No other blob is served.
type offers struct {
	byName  sync.Map // from "repository@digest" to offer
	digests sync.Map // the set of them, in any repository
}

type offer struct {
	v1.Descriptor
	content  content
	manifest *manifest // if it is one, and has been read
	isBlob   bool
}

// add offers m and all that it lists.
func (o *offers) add(repo string, c content, m *manifest) {
	o.byName.Store(repo+"@"+m.digest.String(), offer{content: c, manifest: m})
	for _, d := range m.children {
		if known, _ := o.find(repo, d.Digest.String()); known.manifest == nil {
			o.byName.Store(repo+"@"+d.Digest.String(), offer{Descriptor: d, content: c})
		}
	}
	for _, d := range m.blobs {
		o.byName.Store(repo+"@"+d.Digest.String(), offer{Descriptor: d, content: c, isBlob: true})
		o.digests.Store(d.Digest, true)
	}
}

func (o *offers) find(repo, digest string) (offer, bool) {
	value, _ := o.byName.Load(repo + "@" + digest)
	found, ok := value.(offer)
	return found, ok
}

func (o *offers) includes(blob v1.Hash) bool {
	_, ok := o.digests.Load(blob)
	return ok
}
