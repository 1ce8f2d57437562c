package record

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
)

// A write is when a version of an object was first seen.
type write struct {
	version string
	at      time.Time
}

func (r *Recorder) seeSecret(u *unstructured.Unstructured) {
	ref := evidence.Ref{Namespace: u.GetNamespace(), Name: u.GetName()}
	if r.secrets[ref].version != u.GetResourceVersion() {
		r.secrets[ref] = write{u.GetResourceVersion(), time.Now()}
	}
}

func mountedSecrets(pod corev1.PodSpec) (names []string) {
	for _, volume := range pod.Volumes {
		if volume.Secret != nil {
			names = append(names, volume.Secret.SecretName)
		}
		if volume.Projected == nil {
			continue
		}
		for _, source := range volume.Projected.Sources {
			if source.Secret != nil {
				names = append(names, source.Secret.Name)
			}
		}
	}
	return names
}

// secretChanged is the last write to a Secret that a pod mounts, unless that came before the pod.
func (r *Recorder) secretChanged(pod *object) (last time.Time) {
	for _, name := range pod.secrets {
		if at := r.secrets[evidence.Ref{Namespace: pod.ref.Namespace, Name: name}].at; at.After(pod.seen) && at.After(last) {
			last = at
		}
	}
	return last
}

func claimTemplates(u *unstructured.Unstructured) (names []string) {
	var spec appsv1.StatefulSetSpec
	if u.GetKind() == "StatefulSet" && part(u, &spec, "spec") == nil {
		for _, template := range spec.VolumeClaimTemplates {
			names = append(names, template.Name)
		}
	}
	return names
}

// Describe adds to an object that is left what the watches know of it, and its metadata does not show.
func (r *Recorder) Describe(leftover *evidence.Leftover) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, o := range r.objects {
		switch {
		case leftover.Kind == "Job" && o.ref == leftover.Ref && !o.gone && o.workload != nil:
			leftover.Expires = o.workload.Expires && (o.workload.Failed || o.workload.Ready && !o.workload.Idle)
		case leftover.Kind == "PersistentVolume" && o.volume == leftover.Name:
			leftover.Claim = o.ref
		case leftover.Kind == "PersistentVolumeClaim" && o.makesClaim(leftover.Ref):
			leftover.StatefulSet = o.ref
		}
	}
}

// makesClaim goes by the name, which is that of the template and that of the pod.
func (o *object) makesClaim(claim evidence.Ref) bool {
	return o.ref.Namespace == claim.Namespace && slices.ContainsFunc(o.claimTemplates, func(template string) bool {
		return strings.TrimRight(claim.Name, "0123456789") == template+"-"+o.ref.Name+"-"
	})
}
