package main

import (
	"context"
	"errors"
	"log"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

const (
	name      = "rancher.io/local-path"
	namespace = "local-path-storage"
	root      = "/var/local-path-provisioner"

	wantedFrom    = "volume.beta.kubernetes.io/storage-provisioner"
	selectedNode  = "volume.kubernetes.io/selected-node"
	provisionedBy = "pv.kubernetes.io/provisioned-by"
)

type action string

const (
	create action = "create"
	remove action = "delete"
)

type provisioner struct {
	client          core.CoreV1Interface
	image, priority string
}

func (p *provisioner) serve(ctx context.Context) {
	go follow(ctx, p.client, "persistentvolumes", &corev1.PersistentVolume{}, p.reclaim)
	follow(ctx, p.client, "persistentvolumeclaims", &corev1.PersistentVolumeClaim{}, p.claim)
}

// follow calls handle when an object changes, and every 15 s, which tries again what has failed.
func follow[T runtime.Object](
	ctx context.Context, client core.CoreV1Interface, resource string, kind T, handle func(context.Context, T) error,
) {
	changed := func(object any) {
		if typed, ok := object.(T); ok {
			if err := handle(ctx, typed); err != nil {
				log.Print(err)
			}
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(client.RESTClient(), resource, metav1.NamespaceAll, fields.Everything()),
		ObjectType:    kind,
		ResyncPeriod:  15 * time.Second,
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: changed, UpdateFunc: func(_, object any) { changed(object) }},
	})
	informer.RunWithContext(ctx)
}

// claim provides a volume once the scheduler has chosen its node, or says in an event why it does not.
func (p *provisioner) claim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.Spec.VolumeName != "" || claim.Annotations[wantedFrom] != name || claim.Annotations[selectedNode] == "" {
		return nil
	}
	failure := p.provision(ctx, claim)
	if failure == nil {
		return nil
	}
	_, err := p.client.Events(claim.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: claim.Name + "."},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID,
		},
		Type: corev1.EventTypeWarning, Reason: "ProvisioningFailed", Message: "failed to provision volume: " + failure.Error(),
		Source: corev1.EventSource{Component: name}, LastTimestamp: metav1.Now(), Count: 1,
	}, metav1.CreateOptions{})
	return errors.Join(failure, err)
}

func (p *provisioner) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany) {
		return errors.New("only the access modes ReadWriteOnce and ReadWriteOncePod are supported")
	}
	volume := volumeFor(claim)
	if _, err := p.client.PersistentVolumes().Get(ctx, volume.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	if err := p.runHelper(ctx, create, volume); err != nil {
		return err
	}
	_, err := p.client.PersistentVolumes().Create(ctx, volume, metav1.CreateOptions{})
	return err
}

func volumeFor(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	volume := "pvc-" + string(claim.UID)
	node := claim.Annotations[selectedNode]
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: volume, Annotations: map[string]string{provisionedBy: name, selectedNode: node}},
		Spec: corev1.PersistentVolumeSpec{
			AccessModes:                   claim.Spec.AccessModes,
			Capacity:                      claim.Spec.Resources.Requests,
			StorageClassName:              *claim.Spec.StorageClassName,
			ClaimRef:                      &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			PersistentVolumeSource:        corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path.Join(root, volume)}},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
				MatchExpressions: []corev1.NodeSelectorRequirement{
					{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
				},
			}}}},
		},
	}
}

// reclaim removes a volume whose claim is gone.
func (p *provisioner) reclaim(ctx context.Context, volume *corev1.PersistentVolume) error {
	if volume.Annotations[provisionedBy] != name || volume.Status.Phase != corev1.VolumeReleased || volume.DeletionTimestamp != nil ||
		volume.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete {
		return nil
	}
	if err := p.runHelper(ctx, remove, volume); err != nil {
		return err
	}
	return p.client.PersistentVolumes().Delete(ctx, volume.Name, metav1.DeleteOptions{})
}

// runHelper has a pod on the volume's node act on its folder.
func (p *provisioner) runHelper(ctx context.Context, do action, volume *corev1.PersistentVolume) error {
	pods := p.client.Pods(namespace)
	pod, err := pods.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "helper-pod-" + string(do) + "-" + volume.Name},
		Spec: corev1.PodSpec{
			NodeName:          volume.Annotations[selectedNode],
			PriorityClassName: p.priority,
			RestartPolicy:     corev1.RestartPolicyNever,
			Tolerations:       []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
			Containers: []corev1.Container{{
				Name: "helper-pod", Image: p.image, Args: []string{string(do), volume.Spec.HostPath.Path},
				VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: root}},
			}},
			Volumes: []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
				HostPath: &corev1.HostPathVolumeSource{Path: root, Type: new(corev1.HostPathDirectoryOrCreate)},
			}}},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	err = wait.PollUntilContextTimeout(ctx, time.Second, 2*time.Minute, false, func(ctx context.Context) (bool, error) {
		now, err := pods.Get(ctx, pod.Name, metav1.GetOptions{})
		return err == nil && now.Status.Phase == corev1.PodSucceeded, err
	})
	return errors.Join(err, pods.Delete(ctx, pod.Name, metav1.DeleteOptions{}))
}
