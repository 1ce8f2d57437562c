package evidence

import (
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/lists"
)

// A Service is one of the add-on's Services.
type Service struct {
	Ref
	IP       string            `json:"ip,omitempty"`
	Selector map[string]string `json:"selector,omitempty"`
	Headless bool              `json:"headless,omitempty"`
	// Foreign is set when it selects pods that are not the add-on's, such as the control plane's.
	Foreign bool `json:"foreign,omitempty"`
	// Targets maps each port to the number or name of the pods' port.
	Targets map[int32]string `json:"targets,omitempty"`
	// TCP lists the ports that take TCP.
	TCP []int32 `json:"tcp,omitempty"`
	// Metrics lists the ports whose names say that they serve metrics.
	Metrics []int32 `json:"metrics,omitempty"`
}

// Selects reports whether the Service selects pods of that namespace with those labels.
func (s Service) Selects(namespace string, set map[string]string) bool {
	return namespace == s.Namespace && len(s.Selector) > 0 && labels.SelectorFromSet(s.Selector).Matches(labels.Set(set))
}

// Service finds one of the add-on's Services.
func (e *Evidence) Service(ref Ref) (Service, bool) {
	return lists.Find(e.Services, func(s Service) bool { return s.Ref == ref })
}

// Behind lists the workloads whose pods a Service selects.
func (e *Evidence) Behind(ref Ref) []Workload {
	service, _ := e.Service(ref)
	return lists.Filter(e.Workloads, func(w Workload) bool { return service.Selects(w.Namespace, w.Labels) || service.selectsReplicaOf(w) })
}

// selectsReplicaOf reports whether the Service selects one pod of a StatefulSet, by the labels that its controller adds.
func (s Service) selectsReplicaOf(w Workload) bool {
	for i := int64(0); w.Kind == "StatefulSet" && i < w.Replicas; i++ {
		own := labels.Set{appsv1.StatefulSetPodNameLabel: fmt.Sprint(w.Name, "-", i), appsv1.PodIndexLabel: fmt.Sprint(i)}
		if s.Selects(w.Namespace, labels.Merge(w.Labels, own)) {
			return true
		}
	}
	return false
}

// Callable reports whether it is time to call a Service: its workloads are ready, or it has none and all others are.
func (e *Evidence) Callable(ref Ref) bool {
	behind := e.Behind(ref)
	if len(behind) == 0 {
		return e.Up()
	}
	return !slices.ContainsFunc(behind, func(w Workload) bool { return !w.Ready })
}

// TargetPort is the port of a pod that a port of the Service leads to, or 0 if the pod has none of that name.
func (s Service) TargetPort(port int32, p Pod) int32 {
	target := s.Targets[port]
	if number, err := strconv.ParseInt(target, 10, 32); err == nil {
		return int32(number)
	}
	container, _ := lists.Find(p.Containers, func(c Container) bool { return c.Ports[target] != 0 })
	return container.Ports[target]
}

// An Endpoint is where one TCP port of a Service leads in one Ready pod.
type Endpoint struct {
	Service    Ref    `json:"service"`
	Port       int32  `json:"port"`
	Pod        Ref    `json:"pod"`
	IP         string `json:"ip"`
	TargetPort int32  `json:"targetPort"`
}

// Endpoints lists those of the add-on's Services. It leaves out the pods of Jobs, which are about to end.
func (e *Evidence) Endpoints() []Endpoint {
	var found []Endpoint
	for _, s := range e.Services {
		for _, p := range e.Pods {
			serves := p.Role == RoleAddon && p.Live() && p.Ready && !p.OfJob() && p.IP != "" && s.Selects(p.Namespace, p.Labels)
			for _, port := range s.TCP {
				if target := s.TargetPort(port, p); serves && target != 0 {
					found = append(found, Endpoint{Service: s.Ref, Port: port, Pod: p.Ref, IP: p.IP, TargetPort: target})
				}
			}
		}
	}
	return found
}

// A Dial is an attempt to connect to an endpoint from a node.
type Dial struct {
	Endpoint
	// Error is empty if the connection was made. Hung is set if it was neither made nor refused.
	Error string `json:"error,omitempty"`
	Hung  bool   `json:"hung,omitempty"`
}

// Refused reports whether the pod has turned the connection down.
func (d Dial) Refused() bool { return d.Error != "" && !d.Hung }

// Dial finds the step's last attempt at an endpoint.
func (c Check) Dial(endpoint Endpoint) (Dial, bool) {
	return lists.Find(c.Dials, func(d Dial) bool { return d.Endpoint == endpoint })
}
