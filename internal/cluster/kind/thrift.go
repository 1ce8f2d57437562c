package kind

import (
	"fmt"

	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// This file has the settings that only save CPU or time.

// The control plane's programs start with small heaps, and so collect garbage all through a boot.
// A higher GOGC trades some memory for that CPU. The API server's is the lowest, because its heap grows with the add-on's CRDs.
var gogc = map[string]int{"kube-apiserver": 200, "etcd": 400, "kube-controller-manager": 400, "kube-scheduler": 400}

const (
	// From this minor on, kind writes a version of kubeadm's configuration that can patch the static pods.
	firstWithPodPatches = 23
	// From this minor on, kubeadm can patch CoreDNS too: https://github.com/kubernetes/kubernetes/pull/124820
	firstWithDNSPatch = 31
	podPatchesFolder  = "/etc/seatrial/patches"
	podPatchesPatch   = "kind: InitConfiguration\npatches: {directory: " + podPatchesFolder + "}\n"
	// A readiness probe would ask each second, and no Service leads to these pods.
	podPatch = `spec: {containers: [{name: %s, env: [{name: GOGC, value: "%d"}], readinessProbe: null}]}`

	// On one node, a second CoreDNS guards against nothing. Through the API server's Service it would wait for kube-proxy, and back off.
	dnsPatch = `spec: {replicas: 1, template: {spec: {containers: [{name: coredns, env: [
  {name: KUBERNETES_SERVICE_HOST, valueFrom: {fieldRef: {fieldPath: status.hostIP}}},
  {name: KUBERNETES_SERVICE_PORT, value: "6443"}]}]}}}`

	// The controllers each fetch a token as they start, which takes 5 s at the default of 20 requests a second.
	requestRatePatch = `kind: ClusterConfiguration
controllerManager: {extraArgs: {kube-api-qps: "200", kube-api-burst: "300"}}
`

	kubeletGOGCPath = "/etc/systemd/system/kubelet.service.d/11-seatrial-gogc.conf"
	kubeletGOGC     = "[Service]\nEnvironment=GOGC=300\n"
)

// podPatches returns pairs of a path and a text.
func podPatches(release versions.Kubernetes, shape spec.Shape) (files []string) {
	for program, percent := range gogc {
		files = append(files, podPatchesFolder+"/"+program+".yaml", fmt.Sprintf(podPatch, program, percent))
	}
	if release.Minor >= firstWithDNSPatch && shape.Nodes < 2 {
		files = append(files, podPatchesFolder+"/corednsdeployment.yaml", dnsPatch)
	}
	return files
}
