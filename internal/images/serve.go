package images

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

var route = regexp.MustCompile(`^/v2/(.+)/(manifests|blobs)/([^/]+)$`)

// ServeHTTP answers the pull requests of the OCI distribution API, for paths from /v2/ on.
// The real registry is in the query parameter ns, as containerd sends it to a mirror.
// See https://github.com/containerd/containerd/blob/v2.0.0/core/remotes/docker/resolver.go
func (m *Mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Docker-Distribution-API-Version", "registry/2.0")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		refuse(w, http.StatusMethodNotAllowed, transport.UnsupportedErrorCode, "this mirror is read-only")
		return
	}
	if r.URL.Path == "/v2/" || r.URL.Path == "/v2" {
		return
	}
	match := route.FindStringSubmatch(r.URL.Path)
	if match == nil {
		refuse(w, http.StatusNotFound, transport.UnsupportedErrorCode, "this mirror serves only manifests and blobs")
		return
	}
	repo, kind, id := match[1], match[2], match[3]
	if ns := r.URL.Query().Get("ns"); ns != "" {
		repo = ns + "/" + repo
	}

	m.active.Add(1)
	defer m.active.Add(-1)
	serve, unknown := m.serveManifest, transport.ManifestUnknownErrorCode
	if kind == "blobs" {
		serve = m.serveBlob
		unknown = transport.BlobUnknownErrorCode
	}
	start := time.Now()
	switch err := serve(w, r, repo, id); {
	case errors.Is(err, ErrMissing):
		refuse(w, http.StatusNotFound, unknown, err.Error())
	case err != nil:
		m.failed(r.Context(), repo, start, err)
		refuse(w, http.StatusBadGateway, transport.UnavailableErrorCode, err.Error())
	}
}

func (m *Mirror) serveManifest(w http.ResponseWriter, r *http.Request, repo, id string) error {
	found, err := m.findManifest(r.Context(), repo, id)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", string(found.mediaType))
	w.Header().Set("Docker-Content-Digest", found.digest.String())
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(found.body))
	return nil
}

func (m *Mirror) findManifest(ctx context.Context, repo, id string) (*manifest, error) {
	if o, ok := m.offered.find(repo, id); ok && o.manifest != nil {
		return o.manifest, nil
	} else if ok && !o.isBlob { // another platform's, in an index
		found, err := o.content.manifest(ctx, o.Digest)
		if err != nil {
			return nil, fmt.Errorf("%s@%s: %w", repo, id, err)
		}
		m.offered.add(repo, o.content, found)
		return found, nil
	}
	separator := ":"
	if strings.Contains(id, ":") {
		separator = "@"
	}
	img, err := m.resolve(ctx, repo+separator+id)
	if err != nil {
		return nil, err
	}
	for _, found := range img.chain {
		m.offered.add(repo, img.content, found)
	}
	return img.chain[0], nil
}

func (m *Mirror) serveBlob(w http.ResponseWriter, r *http.Request, repo, id string) error {
	o, ok := m.offered.find(repo, id)
	if !ok || !o.isBlob {
		return fmt.Errorf("%w: no manifest served for %s lists %s", ErrMissing, repo, id)
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Docker-Content-Digest", id)
	if r.Method == http.MethodHead {
		w.Header().Set("Content-Length", strconv.FormatInt(o.Size, 10))
		return nil
	}
	blob, err := o.content.blob(r.Context(), o.Descriptor)
	if err != nil {
		return fmt.Errorf("%s: %w", repo, err)
	}
	if o.MediaType.IsConfig() {
		m.checkArchitecture(repo, blob)
	}
	// Once the status is sent, the node learns of a failure from a body that ends early.
	report := func(start time.Time, err error) { m.failed(r.Context(), repo, start, fmt.Errorf("%s: %w", repo, err)) }
	http.ServeContent(w, r, "", time.Time{}, watched{blob, report})
	return blob.Close()
}

func refuse(w http.ResponseWriter, status int, code transport.ErrorCode, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// A node that has hung up cannot be told that it has.
	_ = json.NewEncoder(w).Encode(map[string][]transport.Diagnostic{"errors": {{Code: code, Message: message}}})
}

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
