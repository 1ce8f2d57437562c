package doctor

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/versions"
)

func TestNewer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, strings.TrimPrefix(r.URL.Path, "/")+"\n")
	}))
	next := "v" + versions.Of(versions.Latest().Minor+1).String() + ".2"
	expect(t, `^warn latest .* is out.*--k8s `+next, newer(t.Context(), Options{}, server.URL+"/"+next)...)
	quiet := func(o Options, answer string) {
		if got := newer(t.Context(), o, server.URL+"/"+answer); got != nil {
			t.Errorf("%+v, %q: %v", o, answer, got)
		}
	}
	quiet(Options{Offline: true}, next)
	quiet(Options{}, "v"+versions.Latest().String()+".9")
	quiet(Options{}, "<html>")
	server.Close()
	quiet(Options{}, next)
}
