package evidence

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/lists"
)

// An Identity tells a defect from the others of its cause. It is the same in every run that meets the defect.
type Identity struct {
	// Objects are those at fault. A * stands for the part of a name that the cluster has generated.
	Objects []string `json:"objects"`
	// Details say what is wrong with them, where that can be several things.
	Details []string `json:"details,omitempty"`
}

// Within reports whether other has all the objects and details of id. A defect that is partly mended is within the whole.
func (id Identity) Within(other Identity) bool {
	within := func(some, all []string) bool { return len(lists.Without(some, all)) == 0 }
	return within(id.Objects, other.Objects) && within(id.Details, other.Details) && (len(id.Details) > 0 || len(other.Details) == 0)
}

// NamePrefix gives the start of an object's name if its metadata shows that the rest was generated, and otherwise "".
func NamePrefix(o metav1.Object) string {
	var owner metav1.OwnerReference
	if controller := metav1.GetControllerOf(o); controller != nil {
		owner = *controller
	}
	name := o.GetName()
	templateHash := o.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey]
	prefix := o.GetGenerateName()
	switch {
	case o.GetLabels()[appsv1.StatefulSetPodNameLabel] == name:
		return "" // It has a generateName, but is called by its ordinal.
	case templateHash != "" && strings.Contains(name, "-"+templateHash):
		prefix = name[:strings.Index(name, "-"+templateHash)+1]
	case owner.Kind == "CronJob":
		prefix = owner.Name + "-"
	case o.GetAnnotations()["pv.kubernetes.io/provisioned-by"] != "":
		prefix = "pvc-"
	case owner.UID != "" && strings.Contains(name, string(owner.UID)):
		prefix, _, _ = strings.Cut(name, string(owner.UID))
	}
	if !strings.HasPrefix(name, prefix) {
		return ""
	}
	return prefix
}
