package pull

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// maxRetryAfter keeps a wait within the time that a manifest or a silent download is given.
const maxRetryAfter = 45 * time.Second

// WithRetryAfter holds back the requests to a server for as long as its last 429 or 503 asked.
// If that is too long, they fail at once. The retries themselves are the caller's.
func WithRetryAfter(next http.RoundTripper) http.RoundTripper {
	return &retryAfter{next: next, notBefore: map[string]time.Time{}}
}

type retryAfter struct {
	next      http.RoundTripper
	mu        sync.Mutex
	notBefore map[string]time.Time // by host
}

func (r *retryAfter) RoundTrip(req *http.Request) (*http.Response, error) {
	r.mu.Lock()
	wait := time.Until(r.notBefore[req.URL.Host])
	r.mu.Unlock()
	if wait > maxRetryAfter {
		return nil, fmt.Errorf("%s limits requests, and asks for none in the next %s", req.URL.Host, wait.Round(time.Second))
	}
	select {
	case <-time.After(wait):
	case <-req.Context().Done():
		return nil, context.Cause(req.Context())
	}
	resp, err := r.next.RoundTrip(req)
	if err != nil || resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusServiceUnavailable {
		return resp, err
	}
	header := resp.Header.Get("Retry-After")
	until, _ := http.ParseTime(header) // the zero time holds nothing back
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		until = time.Now().Add(time.Duration(seconds) * time.Second)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if until.After(r.notBefore[req.URL.Host]) {
		r.notBefore[req.URL.Host] = until
	}
	return resp, nil
}
