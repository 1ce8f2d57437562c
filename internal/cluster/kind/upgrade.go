package kind

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/versions"
)

const (
	// upgradeFolder holds the next minor's programs on the node.
	upgradeFolder = "/opt/seatrial"
	staticPods    = "/etc/kubernetes/manifests/"
)

var controlPlane = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// packPrograms writes a tar of a node image's kubeadm and of the programs that its arguments name.
// The image has those either unpacked, or in the layers that containerd stores.
const packPrograms = `mkdir /unpacked
for layer in $(find /var/lib/containerd/io.containerd.content.v1.content/blobs -type f -size +5M 2>/dev/null); do
  tar --extract --file "$layer" --directory /unpacked --wildcards '*usr/local/bin/kube-*' 2>/dev/null || true
done
files=(/usr/bin/kubeadm)
for program; do
  file=$(find /unpacked /kind /var/lib/containerd -type f -name "$program" -size +5M -print -quit)
  [ "$file" ] || { echo "the node image holds no $program" >&2; exit 1; }
  files+=("$file")
done
tar --create --absolute-names --transform 's,.*/,,' "${files[@]}"`

// The next kubeadm writes the static pods, because some flags go from one minor to the next. The kubelet must not see them half done.
const rewriteStaticPods = `systemctl stop kubelet
` + upgradeFolder + `/kubeadm init phase control-plane all --config /kind/kubeadm.conf`

// Upgrade runs the control plane's programs from the node image of release. The kubelets and kube-proxy stay a minor behind,
// as they do between the two halves of an upgrade.
func (i *instance) Upgrade(ctx context.Context, release versions.Kubernetes) error {
	i.cluster.MarkDirty()
	image, id, err := i.pull(ctx, release)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, retry.BootTimeout)
	defer cancel()
	if err := i.copyPrograms(ctx, id); err != nil {
		return fmt.Errorf("take the control plane out of %s: %w", image, err)
	}
	if _, err := i.nodes[0].script(ctx, rewriteStaticPods); err != nil {
		return err
	}
	for _, program := range controlPlane {
		if err := i.nodes[0].redirect(ctx, program); err != nil {
			return err
		}
	}
	if _, err := i.nodes[0].run(ctx, "systemctl", "start", "kubelet"); err != nil {
		return err
	}
	i.cluster.Image = image
	i.cluster.ImageID = id
	return retry.Until(ctx, func(ctx context.Context) error { return i.upgraded(ctx, release) })
}

func (i *instance) copyPrograms(ctx context.Context, image string) error {
	archive, pack := io.Pipe()
	defer archive.Close()
	// With the cluster's label, the container goes with the nodes if this process is killed.
	run := []string{"run", "--rm", "--network", "none", "--label", clusterLabel + "=" + i.folder.Name(), "--entrypoint", "bash", image}
	packed := make(chan error, 1)
	go func() {
		err := i.engine.Run(ctx, nil, pack, append(run, bash(packPrograms, controlPlane...)[1:]...)...)
		packed <- errors.Join(err, pack.Close())
	}()
	err := i.nodes[0].exec(ctx, archive, nil, bash(`mkdir -p "$1"; tar --extract --ignore-zeros --directory "$1"`, upgradeFolder)...)
	return errors.Join(err, archive.Close(), <-packed)
}

// redirect makes a static pod run the program from upgradeFolder, in the image that the node has.
func (n node) redirect(ctx context.Context, program string) error {
	file := staticPods + program + ".yaml"
	text, err := n.run(ctx, "cat", file)
	if err != nil {
		return err
	}
	if text, err = redirected(text); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	_, err = n.script(ctx, writeFile, file, text)
	return err
}

func redirected(manifest string) (string, error) {
	var pod corev1.Pod
	if err := yaml.Unmarshal([]byte(manifest), &pod); err != nil {
		return "", err
	}
	if len(pod.Spec.Containers) != 1 || len(pod.Spec.Containers[0].Command) == 0 {
		return "", errors.New("it is not a pod with one command")
	}
	c := &pod.Spec.Containers[0]
	c.Command[0] = path.Join(upgradeFolder, c.Command[0])
	c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{Name: "upgrade", MountPath: upgradeFolder, ReadOnly: true})
	source := corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: upgradeFolder}}
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: "upgrade", VolumeSource: source})
	text, err := yaml.Marshal(pod)
	return string(text), err
}

// newProgramsServe succeeds once each of the programs runs from upgradeFolder, and the controllers and the scheduler are healthy.
const newProgramsServe = `for program; do
  pgrep --full "^` + upgradeFolder + `/$program" >/dev/null || { echo "$program is still the old one" >&2; exit 1; }
done
for port in 10257 10259; do
  check() { curl --fail --silent --show-error --insecure --noproxy '*' --max-time 5 "https://$1:$port/healthz"; }
  check 127.0.0.1 || check '[::1]'
done`

func (i *instance) upgraded(ctx context.Context, release versions.Kubernetes) error {
	if _, err := i.nodes[0].script(ctx, newProgramsServe, controlPlane...); err != nil {
		return err
	}
	// The old API server goes on answering its connections while it shuts down.
	info, err := i.cluster.Client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	if !strings.HasPrefix(info.GitVersion, fmt.Sprintf("v1.%d.", release.Minor)) {
		return fmt.Errorf("the API server is still %s", info.GitVersion)
	}
	return i.cluster.Ping(ctx)
}
