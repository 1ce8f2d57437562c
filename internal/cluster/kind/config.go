package kind

import (
	"cmp"
	"fmt"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

const (
	auditLogPath    = "/var/log/audit/audit.log"
	auditPolicyPath = "/etc/seatrial/audit.yaml"
	admissionPath   = "/etc/seatrial/admission.yaml"

	// Only what service accounts do is logged, and never a body.
	auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: Metadata, userGroups: ["system:serviceaccounts"]}
`

	// A patch with no apiVersion and with maps for extraArgs serves every kubeadm. Without leader election,
	// the controllers neither wait for a lease at boot nor exit when a busy host is slow to renew it.
	// A node's /tmp is in memory, so etcd waits for no disk.
	controlPlanePatch = `kind: ClusterConfiguration
apiServer:
  extraArgs:
    audit-policy-file: ` + auditPolicyPath + `
    audit-log-path: ` + auditLogPath + `
    audit-log-maxsize: "100"
    audit-log-maxbackup: "1"
  extraVolumes:
  - {name: audit-policy, hostPath: /etc/seatrial, mountPath: /etc/seatrial, readOnly: true}
  - {name: audit-log, hostPath: /var/log/audit, mountPath: /var/log/audit, pathType: DirectoryOrCreate}
controllerManager: {extraArgs: {leader-elect: "false"}}
scheduler: {extraArgs: {leader-elect: "false"}}
etcd: {local: {dataDir: /tmp/etcd}}
networking: {dnsDomain: %q}
`

	// The cluster's CA signs the kubelets' serving certificates, as on a managed cluster.
	// An old kubelet notices that its network is ready only when it next looks at the node's status.
	kubeletPatch = `kind: KubeletConfiguration
serverTLSBootstrap: true
nodeStatusUpdateFrequency: 2s
nodeStatusReportFrequency: 5m
clusterDomain: %q
%s
`

	// On cgroup v1 a container cannot start if its CPU limit is above that of the engine, as in a CI job.
	noCPUQuotaPatch = `kind: KubeletConfiguration
cpuCFSQuota: false
`

	// kind lifts the control plane's taint only where it is the only node.
	// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/create/actions/kubeadminit/init.go
	untaintPatch = `kind: InitConfiguration
nodeRegistration: {taints: []}
`

	// An old node controller writes all of a node's taints from a stale copy, and kind fails if the one that it wants to lift is lost.
	// A node that registers with that taint has it in every copy.
	earlyTaintPatch = `kind: InitConfiguration
nodeRegistration: {kubeletExtraArgs: {register-with-taints: %q}}
`

	managedPatch = `kind: ClusterConfiguration
apiServer: {extraArgs: {admission-control-config-file: ` + admissionPath + `}}
`

	hostsFolderPatch = `[plugins."io.containerd.grpc.v1.cri".registry]
  config_path = "/etc/containerd/certs.d"
`

	// Under a rootless engine all nodes share one user's 200 kernel keys, and each container would take one.
	// See https://github.com/kubernetes-sigs/kind/issues/3806
	keyringPatch = `[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
  NoNewKeyring = true
`

	// Old images name a mirror for k8s.gcr.io and docker.io themselves, which would win over "*".
	legacyMirrorPatch = `[plugins."io.containerd.grpc.v1.cri".registry.mirrors]
  "*" = {endpoint = [%[1]q]}
  "docker.io" = {endpoint = [%[1]q]}
  "k8s.gcr.io" = {endpoint = [%[1]q]}
`
)

// kindConfig describes a cluster that pulls through mirrorURL.
func kindConfig(release versions.Kubernetes, shape spec.Shape, cgroupV2 bool, mirrorURL string) *v1alpha4.Cluster {
	domain := domainOf(shape)
	config := &v1alpha4.Cluster{
		Networking:    v1alpha4.Networking{APIServerPort: -1, IPFamily: v1alpha4.ClusterIPFamily(shape.IPFamily)},
		FeatureGates:  shape.FeatureGates,
		RuntimeConfig: shape.RuntimeConfig,
		KubeadmConfigPatches: []string{
			fmt.Sprintf(controlPlanePatch, domain),
			requestRatePatch,
			fmt.Sprintf(kubeletPatch, domain, release.KubeletPatch),
		},
		ContainerdConfigPatches: []string{hostsFolderPatch, keyringPatch},
		Nodes:                   []v1alpha4.Node{{Role: v1alpha4.ControlPlaneRole}},
	}
	if release.LegacyMirror {
		config.ContainerdConfigPatches = []string{fmt.Sprintf(legacyMirrorPatch, mirrorURL+"/v2"), keyringPatch}
	}
	if shape.IPFamily == "ipv6" {
		// kind would publish the API server on ::1, which many engines cannot do.
		// See https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/internal/apis/config/default.go
		config.Networking.APIServerAddress = "127.0.0.1"
	}
	if release.KubeadmPatch != "" {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, "kind: InitConfiguration\n"+release.KubeadmPatch)
	}
	if release.Minor >= firstWithPodPatches {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, podPatchesPatch)
	}
	if !cgroupV2 {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, noCPUQuotaPatch)
	}
	if shape.Managed {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, managedPatch)
	}
	if shape.Nodes > 1 {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, untaintPatch)
	} else if taints := oldTaints(release.Minor); taints != "" {
		config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, fmt.Sprintf(earlyTaintPatch, taints))
	}
	for range shape.Nodes - 1 {
		config.Nodes = append(config.Nodes, v1alpha4.Node{Role: v1alpha4.WorkerRole})
	}
	config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, shape.KubeadmPatches...)
	return config
}

// oldTaints lists the taints that kubeadm gives the control plane up to 1.24.
func oldTaints(minor int) string {
	const master = "node-role.kubernetes.io/master=:NoSchedule"
	switch {
	case minor < 24:
		return master
	case minor == 24:
		return master + ",node-role.kubernetes.io/control-plane=:NoSchedule"
	}
	return ""
}

func domainOf(shape spec.Shape) string { return cmp.Or(shape.Domain, evidence.DefaultDomain) }
