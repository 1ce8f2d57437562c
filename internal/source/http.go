package source

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/source/pull"
	"github.com/seatrial/seatrial/internal/spec"
)

// maxChecked bounds the work of checking an archive. Helm has a far lower limit on a chart, and reports that itself.
// See https://github.com/helm/helm/blob/v3.22.1/pkg/chart/loader/archive.go
const maxChecked = 1 << 30

var (
	errNotGzip = errors.New("it is not a chart archive; a login or error page, perhaps")
	unsafeName = regexp.MustCompile(`[^\w.+-]`)

	// retryBackoff spaces the three tries of a request that a server answers with 429 or 5xx.
	retryBackoff = transport.Backoff{Duration: time.Second, Factor: 3, Jitter: 0.1, Steps: 3}
)

func newClient() *http.Client {
	base := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		ForceAttemptHTTP2:     true,
		TLSHandshakeTimeout:   30 * time.Second,
		ResponseHeaderTimeout: time.Minute,
		IdleConnTimeout:       30 * time.Second,
		DisableCompression:    true, // some servers label a .tgz as gzip-encoded, and it must stay packed
	}
	retried := transport.WithRetryStatusCodes(http.StatusTooManyRequests,
		http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout)
	return &http.Client{Transport: transport.NewRetry(pull.WithRetryAfter(base), transport.WithRetryBackoff(retryBackoff), retried)}
}

// A statusError is a server's answer other than 200.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

// get hands the body at address to read. No error of its own repeats the address, which may be secret.
func get[T any](ctx context.Context, f *Fetcher, address string, read func(io.Reader) (T, error)) (none T, _ error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return none, errors.New("it is not a valid URL")
	}
	req.Header.Set("User-Agent", "seatrial")
	debuglog.From(ctx).Debug("downloading", "host", req.URL.Host)
	resp, err := f.client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return none, errors.New(masked(failure.Err.Error()))
	} else if err != nil {
		return none, err
	}
	defer resp.Body.Close()
	switch {
	case resp.StatusCode != http.StatusOK:
		return none, statusError(resp.StatusCode)
	case resp.ContentLength > f.limits.file:
		return none, tooLarge(f.limits.file)
	}
	return read(resp.Body)
}

// fromURL downloads a manifest or a chart archive. A manifest is kept as it came, whatever it holds.
func (f *Fetcher) fromURL(ctx context.Context, s spec.Source) (Local, error) {
	var base string
	if u, err := url.Parse(s.URL); err == nil {
		base = path.Base(u.Path)
	}
	local, err := get(ctx, f, s.URL, func(body io.Reader) (Local, error) {
		return f.cache.keep(body, f.limits.file, func(file string) (string, error) {
			err := checkArchive(file)
			if errors.Is(err, errNotGzip) && !strings.HasSuffix(base, ".tgz") && !strings.HasSuffix(base, ".tar.gz") {
				return fileName(base, ".yaml"), nil
			}
			return fileName(base, ".tgz"), err
		})
	})
	local.Name = publicName(s)
	return local, err
}

// fileName makes a name from elsewhere safe for the cache, and ends it in ext.
func fileName(name, ext string) string {
	name = strings.TrimLeft(unsafeName.ReplaceAllString(strings.TrimSuffix(name, ext), "_"), "._-")
	return cmp.Or(name[:min(len(name), 100)], "source") + ext
}

// checkArchive verifies gzip's own checksum, which is all there is when no digest is published.
func checkArchive(file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	z, err := gzip.NewReader(f)
	if err != nil {
		return errNotGzip
	}
	z.Multistream(false) // Helm does not read what follows either
	if _, err := io.Copy(io.Discard, io.LimitReader(z, maxChecked)); err != nil {
		return fmt.Errorf("the archive is cut off or corrupt: %w", err)
	}
	return nil
}
