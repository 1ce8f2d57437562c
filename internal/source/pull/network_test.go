package pull

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

func TestATokenServiceAndAStoreBesideTheRegistry(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	const blob = "content"
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token":
			_, _ = io.WriteString(w, `{"token": "t"}`)
		case r.Header.Get("Authorization") != "" || !strings.HasPrefix(r.Host, "127.0.0.1:"):
			http.Error(w, "the signature does not match", http.StatusBadRequest)
		default:
			_, _ = io.WriteString(w, blob)
		}
	}))
	defer store.Close()
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer t" {
			w.Header().Set("WWW-Authenticate", `Bearer realm="`+store.URL+`/token",service="office"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, store.URL+"/blob", http.StatusTemporaryRedirect)
	}))
	defer registry.Close()
	digest, _, _ := v1.SHA256(strings.NewReader(blob))
	for _, host := range []string{"127.0.0.1", "localhost"} {
		client, err := NewClient(transport.Backoff{Steps: 1}, nil)
		if err != nil {
			t.Fatal(err)
		}
		repo, _ := name.NewRepository(strings.Replace(registry.URL, "http://127.0.0.1", host, 1) + "/mine")
		body, err := client.Blob(t.Context(), repo, digest)
		if err != nil {
			t.Fatalf("from %s: %v", host, err)
		}
		if got, err := io.ReadAll(body); err != nil || string(got) != blob || body.Close() != nil {
			t.Errorf("from %s: %q, %v", host, got, err)
		}
	}
}

// Nothing is dialled here.
func TestARegistryPointsNoFurtherInsideThanItIs(t *testing.T) {
	for addresses, want := range map[string]bool{
		"10.0.0.1 10.0.0.2": true, "127.0.0.1 10.0.0.2": true, "::1 127.0.0.1": true, "::ffff:10.0.0.1 fd00::2": true,
		"192.0.2.1 10.0.0.2": false, "10.0.0.1 192.0.2.1 10.0.0.2": false, "10.0.0.1 127.0.0.1": false, "10.0.0.2": false,
		"127.0.0.1 169.254.0.1": false, "10.0.0.1 " + cloudMetadata.String(): false,
	} {
		var all []netip.Addr
		for address := range strings.FieldsSeq(addresses) {
			all = append(all, netip.MustParseAddr(address))
		}
		if got := neighbours(all[:len(all)-1], all[len(all)-1]); got != want {
			t.Errorf("%s: %t", addresses, got)
		}
	}
}
