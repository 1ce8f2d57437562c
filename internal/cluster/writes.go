package cluster

import "net/http"

// writesAtOnce fits into one HTTP/2 connection, and into what an API server works on at a time.
const writesAtOnce = 32

// boundedWrites has further writes wait. Helm sends all objects of one kind at once, and with thousands of them
// a busy API server drops connections, which is no fault of the add-on's.
type boundedWrites struct {
	slots chan struct{}
	next  http.RoundTripper
}

// boundWrites returns a wrapper whose transports all share one bound.
func boundWrites() func(http.RoundTripper) http.RoundTripper {
	slots := make(chan struct{}, writesAtOnce)
	return func(next http.RoundTripper) http.RoundTripper { return boundedWrites{slots, next} }
}

func (t boundedWrites) RoundTrip(request *http.Request) (*http.Response, error) {
	// A dry run may be meant to wait for a dead webhook, and is timed.
	if request.Method != http.MethodGet && !request.URL.Query().Has("dryRun") {
		select {
		case t.slots <- struct{}{}:
			defer func() { <-t.slots }()
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
	return t.next.RoundTrip(request)
}

// WrappedRoundTripper lets client-go reach the transport.
func (t boundedWrites) WrappedRoundTripper() http.RoundTripper { return t.next }
