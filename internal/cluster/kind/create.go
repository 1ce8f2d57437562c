package kind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	kind "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"
	"sigs.k8s.io/kind/pkg/log"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
	"github.com/seatrial/seatrial/internal/debuglog"
	"github.com/seatrial/seatrial/internal/engine"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/rescue"
)

const kubeconfigFile = "kubeconfig"

func (d driver) kindOption() kind.ProviderOption {
	if d.engine.Program == engine.Podman {
		return kind.ProviderWithPodman()
	}
	return kind.ProviderWithDocker()
}

// create runs kind's Create. That takes no context, so if ctx ends first it goes on until abortCreate.
func (i *instance) create(ctx context.Context) error {
	i.cluster.Kubeconfig = i.folder.File(kubeconfigFile)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// Each cluster has its own provider, which is not safe for concurrent use.
	provider := kind.NewProvider(i.kindOption(), kind.ProviderWithLogger(beforeKubeadm{log: debuglog.From(ctx), hook: func() {
		if err := i.prepareNodes(ctx); err != nil {
			cancel(err)
		}
	}}))
	var err error
	i.created = make(chan struct{})
	go func() {
		defer close(i.created)
		err = rescue.Do(func() error {
			return provider.Create(i.folder.Name(),
				kind.CreateWithV1Alpha4Config(kindConfig(i.Release, i.Shape, i.engine.CgroupV2, i.mirrorURL())),
				kind.CreateWithNodeImage(i.cluster.Image),
				kind.CreateWithKubeconfigPath(i.folder.File(kubeconfigFile)),
				kind.CreateWithRetain(true)) // for the logs of a node that fails
		})
	}()
	select {
	case <-i.created:
		return cmp.Or(context.Cause(ctx), withOutput(err))
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// abortCreate ends a Create that is still running, by deleting its nodes as they appear.
func (i *instance) abortCreate() {
	giveUp, pause := time.After(12*time.Second), time.Millisecond
	for {
		select {
		case <-i.created:
			return
		case <-giveUp:
			return
		case <-time.After(pause):
		}
		_ = i.deleteNodes(i.folder.Name()) // the caller deletes once more, and reports that
		pause = time.Second
	}
}

// withOutput adds a failed command's output, which kind leaves out of its errors.
// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/exec/types.go
func withOutput(err error) error {
	if failed := kindexec.RunErrorForError(err); failed != nil {
		return fmt.Errorf("%w: %s", err, engine.LastLines(string(failed.Output)))
	}
	return err
}

// beforeKubeadm is a logger for kind's Create that calls a hook once the nodes are up, before kubeadm starts.
// kind has no other hook. A mount could bring files too, but only from folders that the engine's host shares with this one.
// A test runs kind's Create to check the wording that this depends on.
// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/create/actions/kubeadminit/init.go
type beforeKubeadm struct {
	log  *slog.Logger
	hook func()
}

// V drops the levels above 1, which hold kubeadm's whole configuration and output.
func (b beforeKubeadm) V(level log.Level) log.InfoLogger {
	if level > 1 {
		return log.NoopInfoLogger{}
	}
	return b
}

func (b beforeKubeadm) Enabled() bool                     { return true }
func (b beforeKubeadm) Info(line string)                  { b.log.Debug(strings.TrimSpace(line), "from", "kind") }
func (b beforeKubeadm) Warn(line string)                  { b.Info(line) }
func (b beforeKubeadm) Error(line string)                 { b.Info(line) }
func (b beforeKubeadm) Warnf(format string, args ...any)  { b.Info(fmt.Sprintf(format, args...)) }
func (b beforeKubeadm) Errorf(format string, args ...any) { b.Info(fmt.Sprintf(format, args...)) }

// Infof gets each phase's name twice: with dots as it starts, and without as it ends.
// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/internal/cli/status.go
func (b beforeKubeadm) Infof(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	b.Info(line)
	if strings.Contains(line, "Starting control-plane") && strings.Contains(line, "...") {
		b.hook()
	}
}

const writeFile = `mkdir -p "${1%/*}"; printf %s "$2" >"$1"`

// writeFiles takes pairs of a path and a text.
const writeFiles = `while (($#)); do ` + writeFile + `; shift 2; done`

// kind gives each node a private cgroup namespace. The entry points of old images then make no /kubelet cgroup,
// or make it of bind mounts that an old kubelet takes for the root.
// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/providers/docker/provision.go
const kubeletCgroup = `mkdir -p /etc/systemd/system/kubelet.service.d
cat >/kind/kubelet-cgroup.sh <<'END'
umount /sys/fs/cgroup/*/kubelet* 2>/dev/null
for hierarchy in /sys/fs/cgroup/*/; do mkdir -p "${hierarchy}kubelet"; done
cd /sys/fs/cgroup/cpuset && cat cpuset.cpus >kubelet/cpuset.cpus && cat cpuset.mems >kubelet/cpuset.mems
END
printf '[Service]\nExecStartPre=-/bin/sh /kind/kubelet-cgroup.sh\n' >/etc/systemd/system/kubelet.service.d/12-seatrial.conf`

// prepareNodes gives the nodes what has to be there before kubeadm starts.
func (i *instance) prepareNodes(ctx context.Context) error {
	names, err := i.containers(ctx, i.folder.Name())
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return errors.New("its nodes are gone")
	}
	i.nodes = lists.Map(names, func(name string) node { return node{i.engine, name} })
	for at, n := range i.nodes {
		files := []string{hostsPath, fmt.Sprintf(hostsFile, i.mirrorURL()), kubeletGOGCPath, kubeletGOGC}
		if at == 0 {
			files = slices.Concat(files, i.controlPlaneFiles())
		}
		if _, err := n.script(ctx, writeFiles, files...); err != nil {
			return err
		}
	}
	if oldImage := i.Release.LegacyMirror; oldImage && !i.engine.CgroupV2 {
		for _, n := range i.nodes {
			if err := n.addKubeletCgroup(ctx); err != nil {
				return err
			}
		}
	}
	if i.donorID != "" {
		return i.replaceKubelets(ctx)
	}
	return nil
}

// controlPlaneFiles returns pairs of a path and a text.
func (i *instance) controlPlaneFiles() []string {
	files := append(podPatches(i.Release, i.Shape), auditPolicyPath, auditPolicy)
	if i.Shape.Managed {
		files = append(files, admissionPath, cluster.ManagedAdmission)
	}
	return files
}

func (n node) addKubeletCgroup(ctx context.Context) error {
	if _, err := n.script(ctx, kubeletCgroup); err != nil {
		return err
	}
	// systemd may not be up yet: on cgroup v1, kind goes on as soon as a node's entry point has begun.
	// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/providers/common/cgroups.go
	return retry.Until(ctx, func(ctx context.Context) error {
		_, err := n.run(ctx, "systemctl", "daemon-reload")
		return err
	})
}
