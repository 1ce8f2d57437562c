package kind

import (
	"context"
	"fmt"
)

// The control plane's programs start with small heaps, and so collect garbage all through a boot.
// A higher GOGC trades some memory for that CPU, and changes nothing that an add-on can see.
// The API server's is the lowest, because its heap grows with the add-on's CRDs.
var gogc = map[string]int{"kube-apiserver": 200, "etcd": 400, "kube-controller-manager": 400, "kube-scheduler": 400}

const (
	// From this minor on, kind writes a version of kubeadm's configuration that can patch the static pods.
	firstWithPodPatches = 23
	podPatchesFolder    = "/etc/seatrial/patches"
	podPatchesPatch     = "kind: InitConfiguration\npatches: {directory: " + podPatchesFolder + "}\n"
	gogcPatch           = `spec: {containers: [{name: %s, env: [{name: GOGC, value: "%d"}]}]}`
)

// writeFiles takes pairs of a path and a text.
const writeFiles = `while (($#)); do ` + writeFile + `; shift 2; done`

func (n node) writePodPatches(ctx context.Context) error {
	var files []string
	for program, percent := range gogc {
		files = append(files, podPatchesFolder+"/"+program+".yaml", fmt.Sprintf(gogcPatch, program, percent))
	}
	_, err := n.script(ctx, writeFiles, files...)
	return err
}
