package trial

import (
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
)

// Owners says whose each new object is. What nobody else claims is the add-on's, so what its programs make counts too.
type Owners struct {
	mu      sync.Mutex
	objects map[evidence.Ref]evidence.Role
	// paused is set while a prerequisite goes in.
	paused bool
	// shared is set on a cluster where other people make objects too.
	shared bool
	// home is the add-on's namespace. The others hold the prerequisites and the smoke workload.
	home                 string
	prerequisites, smoke []string
	// beforeTest has the objects that were there when the test in progress began. It is nil at other times.
	beforeTest map[evidence.Ref]bool
}

// Of says whose an object is.
func (o *Owners) Of(ref evidence.Ref) evidence.Role {
	o.mu.Lock()
	defer o.mu.Unlock()
	if role, ok := o.objects[ref]; ok {
		return role
	}
	role := o.byPlace(ref)
	madeByTest := o.beforeTest != nil && !o.beforeTest[ref]
	if madeByTest && (role == evidence.RoleAddon || role == evidence.RoleSmoke) {
		role = evidence.RoleTest
		o.objects[ref] = evidence.RoleTest
	}
	return role
}

// byPlace goes by the name and the namespace of an object that nobody has claimed.
func (o *Owners) byPlace(ref evidence.Ref) evidence.Role {
	elsewhere := ref.Namespace != o.home
	reserved := slices.Contains(o.prerequisites, ref.Namespace) || ref.Namespace == cluster.StorageNamespace
	switch {
	case strings.HasPrefix(ref.Name, evidence.ProbePrefix) || ref.Namespace == cluster.UnrelatedNamespace:
		return evidence.RoleProbe
	case ref.Namespace == cluster.SmokeNamespace || slices.Contains(o.smoke, ref.Namespace):
		return evidence.RoleSmoke
	case o.paused, elsewhere && reserved, elsewhere && o.shared && !extendsAPI(ref):
		return evidence.RoleCluster
	}
	return evidence.RoleAddon
}

// Claim gives an object to a role, before it is created.
func (o *Owners) Claim(role evidence.Role, ref evidence.Ref) {
	o.change(func(o *Owners) {
		o.objects[ref] = role
		if role == evidence.RoleSmoke && ref.Namespace != "" {
			o.smoke = append(o.smoke, ref.Namespace)
		}
	})
}

// SetHome names the namespace that the add-on is installed into.
func (o *Owners) SetHome(namespace string) {
	o.change(func(o *Owners) { o.home = namespace })
}

func (o *Owners) change(change func(*Owners)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.objects == nil {
		o.objects = map[evidence.Ref]evidence.Role{}
	}
	change(o)
}

// extendsAPI reports whether an object is a webhook configuration or an APIService.
func extendsAPI(ref evidence.Ref) bool {
	return strings.HasSuffix(ref.Kind, "WebhookConfiguration") || ref.Kind == "APIService"
}

// Pause gives each new object to the cluster, until it is called with false.
func (o *Owners) Pause(paused bool) {
	o.change(func(o *Owners) { o.paused = paused })
}
