package step

import (
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
)

// claims says whose each new object is. What nobody else claims is the add-on's, so what its programs make counts too.
type claims struct {
	mu      sync.Mutex
	objects map[evidence.Ref]evidence.Role
	// aside is set while a prerequisite goes in.
	aside bool
	// shared is set on a cluster where other people make objects too.
	shared bool
	// home is the add-on's namespace. The others hold the prerequisites and the smoke workload.
	home                 string
	prerequisites, smoke []string
}

func (c *claims) of(ref evidence.Ref) evidence.Role {
	c.mu.Lock()
	defer c.mu.Unlock()
	if role, ok := c.objects[ref]; ok {
		return role
	}
	switch {
	case strings.HasPrefix(ref.Name, evidence.ProbePrefix) || ref.Namespace == cluster.UnrelatedNamespace:
		return evidence.RoleProbe
	case ref.Namespace == cluster.SmokeNamespace || slices.Contains(c.smoke, ref.Namespace):
		return evidence.RoleSmoke
	case c.aside || ref.Namespace != c.home && (slices.Contains(c.prerequisites, ref.Namespace) || ref.Namespace == cluster.StorageNamespace):
		return evidence.RoleCluster
	case c.shared && ref.Namespace != c.home && !extends(ref):
		return evidence.RoleCluster
	}
	return evidence.RoleAddon
}

// extends reports whether an object is a webhook configuration or an APIService.
func extends(ref evidence.Ref) bool {
	return strings.HasSuffix(ref.Kind, "WebhookConfiguration") || ref.Kind == "APIService"
}

func (c *claims) change(change func(*claims)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.objects == nil {
		c.objects = map[evidence.Ref]evidence.Role{}
	}
	change(c)
}

func (c *claims) claim(role evidence.Role, ref evidence.Ref) {
	c.change(func(c *claims) {
		c.objects[ref] = role
		if role == evidence.RoleSmoke && ref.Namespace != "" {
			c.smoke = append(c.smoke, ref.Namespace)
		}
	})
}

// Aside runs install, which puts a prerequisite into a namespace, and takes nothing that it makes for the add-on's.
func (a *Actor) Aside(namespace string, install func() error) error {
	a.claims.change(func(c *claims) { c.aside, c.prerequisites = true, append(c.prerequisites, namespace) })
	defer a.claims.change(func(c *claims) { c.aside = false })
	defer a.ForgetExits()
	return install()
}
