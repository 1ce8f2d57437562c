package install

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/seatrial/seatrial/internal/evidence"
)

var errBrokenOff = errors.New("the install was broken off on purpose")

// A BreakOff fails a tool's writes, from the first one that is about one of some objects.
// The tool can still delete, and record that the release has failed.
type BreakOff struct {
	at      []evidence.Document
	reached atomic.Pointer[evidence.Ref]
}

// NewBreakOff picks where an install breaks off: at its first workload, webhook configuration or APIService, or else at its
// last document. Helm has made the accounts and their rights by then, without which no delete hook could be expected to work.
func NewBreakOff(render Render) *BreakOff {
	var all, late []evidence.Document
	for _, d := range render.Documents {
		if len(d.Hooks) > 0 || d.Name == "" {
			continue
		}
		all = append(all, d.Document)
		if len(d.Images) > 0 || d.Kind == "APIService" || strings.HasSuffix(d.Kind, "WebhookConfiguration") {
			late = append(late, d.Document)
		}
	}
	if len(late) == 0 {
		late = all[max(0, len(all)-1):]
	}
	return &BreakOff{at: late}
}

// Reached returns the object at which the tool was cut off, if it got that far.
func (b *BreakOff) Reached() (evidence.Ref, bool) {
	if object := b.reached.Load(); object != nil {
		return *object, true
	}
	return evidence.Ref{}, false
}

func (b *BreakOff) stops(request *http.Request, objectOf func(*http.Request) evidence.Ref) bool {
	if request.Method == http.MethodGet || request.Method == http.MethodDelete || request.URL.Query().Has("dryRun") {
		return false
	}
	object := objectOf(request)
	if slices.ContainsFunc(b.at, func(d evidence.Document) bool { return d.Kind == object.Kind && d.Name == object.Name }) {
		b.reached.CompareAndSwap(nil, &object)
	}
	return b.reached.Load() != nil && !strings.HasPrefix(object.Name, "sh.helm.release.")
}
