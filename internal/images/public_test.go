package images

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
)

func TestPublicAsksTheRegistryItselfOnce(t *testing.T) {
	o, img, cache := newOrigin(t), newImage(), t.TempDir()
	ref, unpublished := o.push("app:1", img), o.push("app:2", newImage())
	archive := writeFile(t, t.TempDir(), "app.tar", dockerSave(t, tagged{newImage(), []string{ref, unpublished}}))
	check(t, newNode(t, Options{CacheDir: cache}).store.Mirror().Prefetch(t.Context(), unpublished))
	o.fault("/manifests/2", answer(http.StatusNotFound, ""))
	o.reset()

	s := newNode(t, Options{CacheDir: cache, Dirs: []string{archive}}).store
	for range 2 {
		if got, err := s.Public(t.Context(), ref); err != nil || got != must(img.Digest()).String() {
			t.Errorf("got %s, %v", got, err)
		}
		for _, absent := range []string{unpublished, "app:", Probe} {
			if _, err := s.Public(t.Context(), absent); !errors.Is(err, ErrMissing) {
				t.Errorf("%s: got %v", absent, err)
			}
		}
	}
	if o.count("/manifests/1") != 1 || o.count("GET /v2/app/manifests/2") != 1 {
		t.Errorf("asked %q", o.requests)
	}

	o.reset()
	_, err := newNode(t, Options{CacheDir: cache, Offline: true}).store.Public(t.Context(), unpublished)
	if err == nil || errors.Is(err, ErrMissing) || o.count("/") > 0 {
		t.Errorf("offline: got %v after %q", err, o.requests)
	}
}

func TestPublicUsesNoCredentials(t *testing.T) {
	o := newOrigin(t)
	ref := o.push("private:1", newImage())
	o.requirePassword("canary-password")
	o.login("canary-password")
	n := newNode(t, Options{})
	check(t, n.resolveError(ref))
	if _, err := n.store.Public(t.Context(), ref); !errors.Is(err, ErrMissing) {
		t.Errorf("got %v", err)
	}
}

func TestPublicTellsRefusalsFromTrouble(t *testing.T) {
	for status, missing := range map[int]bool{401: true, 403: true, 404: true, 429: false, 500: false, 200: false} {
		for _, who := range []string{"registry", "token service"} {
			t.Run(fmt.Sprint(who, " ", status), func(t *testing.T) {
				o := newOrigin(t)
				if who == "registry" {
					o.fault("/manifests/", answer(status, "<html>"))
				} else {
					o.fault("/token", answer(status, "<html>"))
					o.fault("/v2/", func(w http.ResponseWriter, _ *http.Request) {
						w.Header().Set("WWW-Authenticate", `Bearer realm="`+o.server.URL+`/token",service="test"`)
						w.WriteHeader(http.StatusUnauthorized)
					})
				}
				_, err := newNode(t, Options{}).store.Public(t.Context(), o.host+"/app:1")
				if err == nil || errors.Is(err, ErrMissing) != missing || who != "registry" && o.count("/token") == 0 {
					t.Errorf("got %v after %q, want missing=%v", err, o.requests, missing)
				}
			})
		}
	}
}
