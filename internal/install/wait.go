package install

import (
	"slices"
	"strings"
	"time"

	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
)

// A Wait is one of a tool's waits for objects.
type Wait struct {
	// Run waits until the objects are ready or done. It is called again for the time that downloads have taken.
	Run func(objects []*resource.Info, timeout time.Duration) error
	// Unfinished reports whether an object is one of those that made Run end with err, and its state if that is known.
	Unfinished func(object *resource.Info, err error) (state string, unfinished bool)
}

// Await runs a wait, with its clock stopped while an image is being downloaded. If the wait fails, it notes what it ended on.
func (s *Session) Await(w Wait, objects []*resource.Info, timeout time.Duration) error {
	var awaited []*resource.Info
	for _, object := range objects {
		// Helm waits for the CRDs of crds/ in the same way, and they need no pod.
		// See https://github.com/helm/helm/blob/v3.22.1/pkg/action/install.go
		if !s.NoPods || object.Mapping.GroupVersionKind.Kind == "CustomResourceDefinition" {
			awaited = append(awaited, object)
		} else if slices.Contains([]string{"Pod", "Job", "Deployment", "StatefulSet", "DaemonSet"}, object.Mapping.GroupVersionKind.Kind) {
			s.mu.Lock()
			s.skippedProgram = true
			s.mu.Unlock()
		}
	}
	if len(awaited) == 0 {
		return nil
	}
	// Helm waits in a goroutine of its own.
	return rescue.Do(func() error {
		err := s.outlastDownloads(timeout, func(left time.Duration) error { return w.Run(awaited, left) })
		if err == nil || s.ctx.Err() != nil {
			return err
		}
		if s.OnFailedWait != nil {
			s.OnFailedWait()
		}
		for _, object := range awaited {
			if state, unfinished := w.Unfinished(object, err); unfinished {
				s.noteUnfinished(object, state, err)
			}
		}
		return err
	})
}

// Build runs a tool's reader of manifests. On a cluster without pods, a custom kind that is missing after a program would
// have run may be one that the program registers. Its object is then left out, and the list is empty.
func (s *Session) Build(build func() ([]*resource.Info, error)) ([]*resource.Info, error) {
	objects, err := rescue.Value(build)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil || !s.skippedProgram {
		return objects, err
	}
	failures := failuresIn(err)
	if len(failures) != 1 || failures[0].Kind != evidence.NoMatch {
		return objects, err
	}
	missing := failures[0]
	if scheme.Scheme.IsGroupRegistered(missing.Object.Group) || !strings.Contains(missing.Object.Group, ".") {
		return objects, err
	}
	omission := evidence.Omission{What: "the hooks of kind " + missing.Object.Kind, Lacks: spec.RunsPods}
	if !slices.Contains(s.omissions, omission) {
		s.omissions = append(s.omissions, omission)
	}
	return nil, nil
}

// LeftOut reports whether a list stands for what Build has left out. Helm would refuse to create or delete it.
func (s *Session) LeftOut(objects []*resource.Info) bool { return s.NoPods && len(objects) == 0 }

func (s *Session) noteUnfinished(object *resource.Info, state string, err error) {
	kind := object.Mapping.GroupVersionKind
	ref := evidence.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: object.Namespace, Name: object.Name}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unfinished = append(s.unfinished, evidence.Failure{Kind: evidence.Unfinished, Object: ref, Detail: state, Message: err.Error()})
}

// outlastDownloads runs a wait that has timed out again, for as long as downloads took during it.
func (s *Session) outlastDownloads(timeout time.Duration, wait func(time.Duration) error) error {
	for {
		stop := s.timeDownloads()
		err := wait(timeout)
		if timeout = stop(); err == nil || timeout == 0 || s.ctx.Err() != nil || !timedOut.MatchString(err.Error()) {
			return err
		}
	}
}

// timeDownloads adds up the time in which an image is on its way, until stop is called.
func (s *Session) timeDownloads() (stop func() time.Duration) {
	const interval = 250 * time.Millisecond
	total := make(chan time.Duration)
	go func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for sum := time.Duration(0); ; {
			select {
			case total <- sum:
				return
			case <-ticker.C:
				if s.Downloading != nil && s.Downloading() {
					sum += interval
				}
			}
		}
	}()
	return func() time.Duration { return <-total }
}
