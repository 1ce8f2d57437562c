package images

import (
	"bytes"
	"net/http"
	"runtime"
	"strconv"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func TestWritesAreRefused(t *testing.T) {
	o, n := newOrigin(t), newNode(t, Options{})
	ref := o.push("app:1", newImage())
	for _, method := range []string{http.MethodPut, http.MethodPost, http.MethodPatch, http.MethodDelete} {
		for kind, id := range map[string]string{"manifests": "1", "blobs": "uploads/"} {
			_, _, err := send(n.request(t.Context(), method, ref, kind, id))
			wantError(t, err, "status 405")
		}
	}
	if o.count("/") != 0 {
		t.Errorf("upstream saw %q", o.requests)
	}
}

func TestOnlyPullsAreServed(t *testing.T) {
	o, n := newOrigin(t), newNode(t, Options{})
	big := pushBig(o, 1<<10)
	_, _, err := send(must(http.NewRequestWithContext(t.Context(), http.MethodGet, n.url+"/v2/", nil)))
	check(t, err)
	for kind, id := range map[string]string{"tags": "list", "referrers": big.digest.String(), "blobs": big.digest.String()} {
		_, _, err := send(n.request(t.Context(), http.MethodGet, big.ref, kind, id))
		wantError(t, err, "status 404")
	}
	if o.count("/") != 0 {
		t.Errorf("upstream saw %q", o.requests)
	}
}

func TestBlobsStayInTheirRepository(t *testing.T) {
	o, n := newOrigin(t), newNode(t, Options{})
	big := pushBig(o, 1<<10)
	n.wantImage(big.ref, big)
	for asker, ref := range map[node]string{n: o.host + "/other:1", nodeOf(t, n.store): big.ref} {
		_, err := asker.get(ref, "blobs", big.digest)
		wantError(t, err, "status 404")
	}
}

func TestBlobsHaveLengthsAndRanges(t *testing.T) {
	o, n := newOrigin(t), newNode(t, Options{})
	big := pushBig(o, 1<<20)
	must(n.manifest(big.ref))
	header, _, err := send(n.request(t.Context(), http.MethodHead, big.ref, "blobs", big.digest.String()))
	if err != nil || header.Get("Content-Length") != strconv.Itoa(len(big.layer)) || o.count("/blobs/") != 0 {
		t.Errorf("HEAD gave %v, %v after %d downloads", header, err, o.count("/blobs/"))
	}
	for _, state := range []string{"cold", "warm"} {
		req := n.request(t.Context(), http.MethodGet, big.ref, "blobs", big.digest.String())
		req.Header.Set("Range", "bytes=700001-")
		if _, body, err := send(req); err != nil || !bytes.Equal(body, big.layer[700001:]) {
			t.Errorf("%s: got %d bytes, %v", state, len(body), err)
		}
	}
}

// Without ns the registry leads the path, which lets an independent client judge the mirror.
func TestRegistryClientAcceptsEachPlatform(t *testing.T) {
	n := newNode(t, Options{})
	ref := newOrigin(t).push("app:1", indexOf(map[string]v1.Image{runtime.GOARCH: newImage(), "mips": newImage()}))
	n.Override(map[string]string{"example.test/app": ref}, nil)
	index := must(remote.Index(must(name.ParseReference(n.url[len("http://"):]+"/example.test/app:7")), remote.WithContext(t.Context())))
	for _, child := range must(index.IndexManifest()).Manifests {
		check(t, validate.Image(must(index.Image(child.Digest))))
	}
}
