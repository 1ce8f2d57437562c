package evidence

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
)

// A Service is one of the add-on's Services.
type Service struct {
	Ref
	IP       string            `json:"ip,omitempty"`
	Selector map[string]string `json:"selector,omitempty"`
	// Foreign is set when it selects pods that are not the add-on's, such as the control plane's.
	Foreign bool `json:"foreign,omitempty"`
	// Targets maps each port to the number or name of the pods' port.
	Targets map[int32]string `json:"targets,omitempty"`
}

// Selects reports whether the Service selects pods of that namespace with those labels.
func (s Service) Selects(namespace string, set map[string]string) bool {
	return namespace == s.Namespace && len(s.Selector) > 0 && labels.SelectorFromSet(s.Selector).Matches(labels.Set(set))
}

// Service finds one of the add-on's Services.
func (e *Evidence) Service(ref Ref) (Service, bool) {
	for _, s := range e.Services {
		if s.Ref == ref {
			return s, true
		}
	}
	return Service{}, false
}

// Behind lists the workloads whose pods a Service selects.
func (e *Evidence) Behind(ref Ref) []Workload {
	var found []Workload
	service, _ := e.Service(ref)
	for _, w := range e.Workloads {
		if service.Selects(w.Namespace, w.Labels) {
			found = append(found, w)
		}
	}
	return found
}

// Callable reports whether it is time to call a Service: its workloads are ready, or it has none and all others are.
func (e *Evidence) Callable(ref Ref) bool {
	behind := e.Behind(ref)
	if len(behind) == 0 {
		return e.Up()
	}
	return !slices.ContainsFunc(behind, func(w Workload) bool { return !w.Ready })
}
