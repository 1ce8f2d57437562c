package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/cluster/providers"
	"github.com/seatrial/seatrial/internal/spec"
)

// addSelectionFlags adds the flags that say which cells there are.
func addSelectionFlags(cmd *cobra.Command, s *spec.Selection) {
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVarP(&s.File, "file", "f", "", "read the matrix from `FILE` (default matrix.yaml)")
	f.StringVar(&s.Profile, "profile", "", "take the cells of the matrix's profile `NAME`")
	f.StringSliceVar(&s.Addons, "addon", nil, "add-ons or variants, as `A,B`")
	f.Var((*commaList)(&s.Kubernetes), "k8s", "Kubernetes `VERSIONS`, such as 1.23,1.30-1.34 or latest")
	f.StringSliceVar(&s.Scenarios, "scenario", nil, "scenarios by name, group or file, as `A,B`")
	f.StringSliceVar(&s.Installers, "installer", nil, "install charts with each of `A,B`: helm3 or helm4")
	f.StringVar(&s.ChangedSince, "changed-since", "", "take the add-ons that differ from the git revision `REF`, and their dependents")
	f.StringArrayVar(&s.Set, "set", nil, "set a chart value, as `K=V` (repeatable)")
	f.StringArrayVar(&s.Values, "values", nil, "read chart values from `FILE` (repeatable)")
	f.StringVar(&s.Namespace, "namespace", "", "install into the namespace `NS`")
	f.StringArrayVar(&s.Images, "image", nil, "serve REF wherever the add-on asks for NAME, as `NAME=REF` (repeatable)")
	f.StringVar(&s.UpgradeFrom, "upgrade-from", "", "start upgrades from `SOURCE`")
	f.StringVar(&s.Shard, "shard", "", "take part I of N, as `I/N`, from 1")
}

func addOutFlag(cmd *cobra.Command, out *string) {
	cmd.Flags().StringVar(out, "out", "", "write the report to `DIR` (default $SEATRIAL_OUT, a new folder in $ARTIFACTS, or ./seatrial-out)")
}

// addFlags adds the selection flags, and those that say where clusters, images and sources come from.
func (r *request) addFlags(cmd *cobra.Command) {
	addSelectionFlags(cmd, &r.Selection)
	f := cmd.Flags()
	var choices []string
	for _, p := range providers.All {
		choices = append(choices, p.Name+" ("+p.Summary+")")
	}
	f.StringVar(&r.Provider, "provider", providers.All[0].Name, "`NAME` is one of "+strings.Join(choices, ", "))
	f.StringVar(&r.Context, "context", "", "the kubeconfig context `NAME` of --provider existing")
	f.StringVar(&r.APIBinaries, "api-binaries", "",
		"folder `TEMPLATE` of kube-apiserver and etcd, such as bin/{minor} ($SEATRIAL_API_BINARIES)")
	r.addNodeImageFlag(cmd)
	f.BoolVar(&r.NewerKubelet, "newer-kubelet", false, "run versions before 1.19 with the kubelet of 1.20, as a cgroup v2 host needs")
	f.StringArrayVar(&r.ImageDirs, "images", nil, "serve the image archives in `DIR` (repeatable)")
	r.addMirrorFlag(cmd)
	r.addOfflineFlag(cmd)
}

func (r *request) addNodeImageFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.NodeImage, "node-image", "",
		"node image `TEMPLATE`, such as mirror.example/node:{minor} ($SEATRIAL_NODE_IMAGE)")
}

func (r *request) addMirrorFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.Mirror, "mirror", "", "take remote sources from their copies in `DIR`")
}

func (r *request) addOfflineFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&r.Offline, "offline", false, "download nothing ($SEATRIAL_OFFLINE)")
}
