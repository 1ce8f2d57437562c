package existing

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
)

const (
	kindNamespace = "Namespace"
	kindCRD       = "CustomResourceDefinition"
)

// A ledger lists the run's own objects. It is the only ground on which anything in a user's cluster is changed or deleted.
type ledger struct {
	mu  sync.Mutex
	own cluster.Inventory
	// names has the objects in own by name, also once they are deleted.
	names sets.Set[evidence.Ref]
	// programs are the names under which the run's pods may write, and strangers those under which others may.
	programs, strangers sets.Set[string]
	// editors are the field managers of the run's own objects, and known those that were at work before or are Seatrial's.
	editors, known sets.Set[string]
}

func newLedger() *ledger {
	return &ledger{
		own: cluster.Inventory{}, names: sets.New[evidence.Ref](),
		programs: sets.New[string](), strangers: sets.New("kubectl", "helm"),
		editors: sets.New[string](), known: sets.New[string](),
	}
}

// Made implements cluster.Ownership.
func (l *ledger) Made(uid types.UID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, own := l.own[uid]
	return own
}

func (l *ledger) madeName(ref evidence.Ref) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.names.Has(ref)
}

func (l *ledger) add(item cluster.Item) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.own[item.UID] = item
	l.names.Insert(item.Ref())
}

func (l *ledger) items() []cluster.Item {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Values(l.own))
}

// addPrograms notes what a pod of the run's will run.
func (l *ledger) addPrograms(pod corev1.PodSpec) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.programs.Insert(programsOf(pod)...)
}

// addManagers notes the field managers of an object in one of the ledger's sets.
func (l *ledger) addManagers(to sets.Set[string], item cluster.Item) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range item.ManagedFields {
		if !strings.HasPrefix(entry.Manager, "kubectl") { // which anyone may use
			to.Insert(entry.Manager)
		}
	}
}

// programsOf lists the names that a pod's programs may have. A client's default field manager is the name of its program.
func programsOf(pod corev1.PodSpec) (names []string) {
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		image, _, _ := strings.Cut(container.Image, "@")
		image, _, _ = strings.Cut(path.Base(image), ":")
		names = append(names, image, container.Name)
		if len(container.Command) > 0 {
			names = append(names, path.Base(container.Command[0]))
		}
	}
	return names
}

// addDerived adds the objects that are the run's though no request of its own has created them.
func (l *ledger) addDerived(now cluster.Inventory) {
	for uid, item := range now {
		if l.Made(uid) {
			l.addManagers(l.editors, item)
		}
	}
	for grew := true; grew; {
		grew = false
		for uid, item := range now {
			if !l.Made(uid) && (l.ownsAllOwners(item) || l.byOwnProgram(item)) {
				l.add(item)
				grew = true
			}
		}
	}
}

// ownsAllOwners reports whether the garbage collector would delete an object along with the run's.
func (l *ledger) ownsAllOwners(item cluster.Item) bool {
	foreign := func(owner metav1.OwnerReference) bool { return !l.Made(owner.UID) }
	return len(item.OwnerReferences) > 0 && !slices.ContainsFunc(item.OwnerReferences, foreign)
}

// byOwnProgram reports whether an object is in a namespace or of a CRD of the run's, and only its programs have written it.
// One that they made for an object of someone else's is not the run's.
func (l *ledger) byOwnProgram(item cluster.Item) bool {
	if len(item.OwnerReferences) > 0 || !l.madeName(namespaceOf(item)) && !l.madeName(crdOf(item)) {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	// A program that names itself otherwise is known by its writes to the run's objects.
	names := l.programs.Union(l.editors.Difference(l.known))
	return len(l.programs) > 0 && onlyWrittenBy(item, names.Difference(l.strangers))
}

func namespaceOf(item cluster.Item) evidence.Ref {
	return evidence.Ref{Kind: kindNamespace, Name: item.Namespace}
}

func crdOf(item cluster.Item) evidence.Ref {
	return evidence.Ref{Group: "apiextensions.k8s.io", Kind: kindCRD, Name: item.Resource.GroupResource().String()}
}

// onlyWrittenBy reports whether an object has field managers, and all are among managers. Its status does not count.
func onlyWrittenBy(item cluster.Item, managers sets.Set[string]) bool {
	writers := sets.New[string]()
	for _, entry := range item.ManagedFields {
		if entry.Subresource != "status" {
			writers.Insert(entry.Manager)
		}
	}
	return len(writers) > 0 && managers.IsSuperset(writers)
}
