package scenario

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

func init() { register("apply", (*Live).apply) }

// apply puts a scenario's own objects into the cluster. A refusal is evidence for the next expect step.
func (l *Live) apply(ctx context.Context, step Op) error {
	t := l.Trial
	for _, given := range step.Apply.Objects {
		if err := t.Recorder.Rewatch(); err != nil {
			return err
		}
		e := t.Evidence(ctx)
		o, refusal := t.Objects.Prepare(e, given, t.Target().Namespace)
		if refusal == nil {
			if err := t.CheckChangeable(ctx, o); err != nil {
				return err
			}
			t.Owners.Claim(evidence.RoleProbe, o.Ref())
			refusal = t.Objects.Put(ctx, o)
		}
		switch {
		case refusal != nil:
			l.prober.NoteRefusal(o.Ref(), refusal)
		case o.Ref() == evidence.Ref{Kind: "Namespace", Name: t.Target().Namespace}:
			t.Update(func(e *evidence.Evidence) { e.Addon.PreparedNamespace = o.GetName() })
		case o.GetKind() == "ResourceQuota" && !e.Can(spec.RunsPods):
			if err := l.activateQuota(ctx, o); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// activateQuota stands in for the quota controller. The API server ignores a quota until its status has been filled in.
// See https://github.com/kubernetes/apiserver/blob/v0.37.2/pkg/admission/plugin/resourcequota/controller.go
func (l *Live) activateQuota(ctx context.Context, o trial.Object) error {
	quota, err := l.Trial.Cluster.Client.CoreV1().ResourceQuotas(o.GetNamespace()).Get(ctx, o.GetName(), metav1.GetOptions{})
	if err != nil {
		return err
	}
	quota.Status = corev1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: corev1.ResourceList{}}
	for name := range quota.Spec.Hard {
		quota.Status.Used[name] = resource.Quantity{}
	}
	_, err = l.Trial.Cluster.Client.CoreV1().ResourceQuotas(quota.Namespace).UpdateStatus(ctx, quota, metav1.UpdateOptions{})
	return err
}
