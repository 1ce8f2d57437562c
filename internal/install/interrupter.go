package install

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
)

var errInterrupted = errors.New("the operation was broken off on purpose")

// An Interrupter fails a tool's writes from the moment at which it comes to a boundary. The tool can still record that the release
// has failed.
type Interrupter struct {
	mu sync.Mutex
	// ahead has the boundaries that no run has come to, in their order.
	ahead   []boundary
	reached evidence.Ref
}

// A boundary is the first write to one of some objects, or the first deletion of one.
type boundary struct {
	objects  []Document
	deletion bool
}

// NewInterrupter picks the boundaries of an operation.
//
// An install has one, so that what follows meets half a release. An uninstall has none in its post-delete hooks, because Helm
// forgets the release even if they fail: https://github.com/helm/helm/blob/v4.3.3/pkg/action/uninstall.go
func NewInterrupter(action evidence.Action, render Render) *Interrupter {
	named := lists.Filter(render.Documents, func(d Document) bool { return d.Name != "" && d.Object != nil })
	main := lists.Filter(named, func(d Document) bool { return len(d.Hooks) == 0 })
	var all []boundary
	switch action {
	case evidence.Uninstall:
		all = []boundary{lastHook(named, "pre-delete"), {objects: main, deletion: true}}
	case evidence.Upgrade:
		later := lists.Filter(named, func(d Document) bool { return !d.IsHook("pre-upgrade") })
		all = []boundary{lastHook(named, "pre-upgrade"), firstProgram(main), lastHook(later, "post-upgrade")}
	default:
		all = []boundary{firstProgram(main)}
	}
	return &Interrupter{ahead: lists.Filter(all, func(b boundary) bool { return len(b.objects) > 0 })}
}

// firstProgram is at the first workload, webhook configuration or APIService, or else at the last object.
// Helm has made the accounts and their rights by then, without which no delete hook could be expected to work.
func firstProgram(objects []Document) boundary {
	late := lists.Filter(objects, func(d Document) bool {
		return len(d.Images) > 0 || d.Kind == "APIService" || strings.HasSuffix(d.Kind, "WebhookConfiguration")
	})
	if len(late) == 0 {
		late = objects[max(0, len(objects)-1):]
	}
	return boundary{objects: late}
}

// lastHook is at the last hook of an event, so that the others are left in the cluster.
// Helm orders them by weight and name: https://github.com/helm/helm/blob/v4.3.3/pkg/action/hooks.go
func lastHook(documents []Document, event string) boundary {
	hooks := lists.Filter(documents, func(d Document) bool { return d.IsHook(event) })
	weight := func(d Document) int {
		number, _ := strconv.Atoi(d.Object.GetAnnotations()["helm.sh/hook-weight"]) // Helm too takes anything else for 0.
		return number
	}
	slices.SortStableFunc(hooks, func(a, b Document) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(a.Name, b.Name), cmp.Compare(len(a.Images), len(b.Images)))
	})
	return boundary{objects: hooks[max(0, len(hooks)-1):]}
}

// Reached returns the object at which the tool was cut off, if it came to a boundary.
func (in *Interrupter) Reached() (evidence.Ref, bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.reached, in.reached.Name != ""
}

// Rearm lets the next run of the tool go on to a later boundary. It reports false if there is none.
func (in *Interrupter) Rearm() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.reached = evidence.Ref{}
	return len(in.ahead) > 0
}

func (in *Interrupter) stops(request *http.Request, objectOf func(*http.Request) evidence.Ref) bool {
	if request.Method == http.MethodGet || request.URL.Query().Has("dryRun") {
		return false
	}
	object := objectOf(request)
	deletion := request.Method == http.MethodDelete
	in.mu.Lock()
	defer in.mu.Unlock()
	i := slices.IndexFunc(in.ahead, func(at boundary) bool {
		return at.deletion == deletion && slices.ContainsFunc(at.objects, func(d Document) bool {
			return d.Kind == object.Kind && d.Name == object.Name
		})
	})
	if i >= 0 && in.reached.Name == "" {
		in.reached = object
		in.ahead = in.ahead[i+1:]
	}
	return in.reached.Name != "" && !strings.HasPrefix(object.Name, "sh.helm.release.")
}
