package run

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/cluster/providers"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// Options say how cells are run. Flags says what each means that the user can set.
type Options struct {
	// Selection is what the cells were planned from.
	Selection                                 spec.Selection
	Provider, Context, APIBinaries, NodeImage string
	ImageDirs                                 []string
	Mirror, Out                               string
	Offline, NewerKubelet, Verbose            bool
	Parallel, Repeat                          int
	Shuffle                                   uint64
	Fresh, Reuse, KeepFailed                  bool
	Budget                                    time.Duration

	// ReuseIdle is how long Reuse leaves a cluster running.
	ReuseIdle time.Duration
	// Filtered is set where the caller runs only some of the cells that Plan returned.
	Filtered bool
	Version  string
	Observer Observer
	// Warn is told what the user should know before the cells start.
	Warn func(message string)
	// Check runs after a cell's scenario has passed, while its cluster is still there. An error fails the cell.
	Check func(ctx context.Context, cell spec.Cell, cluster Access) error
}

// The commands that run cells, and all those that plan them.
const (
	running  = "run explore"
	planning = running + " plan prepare"
)

// Flags has a row for each option that the user can set, in the order of the help.
var Flags = []Flag{
	{Name: "file", Short: "f", Go: "Matrix", In: "init " + planning, Field: func(o *Options) any { return &o.Selection.File },
		Usage: "the matrix is in `FILE` (default matrix.yaml)"},
	{Name: "profile", Go: "Profile", In: planning, Field: func(o *Options) any { return &o.Selection.Profile },
		Usage: "take the cells of the matrix's profile `NAME`"},
	{Name: "addon", Go: "Addons", In: planning, Field: func(o *Options) any { return &o.Selection.Addons }, Commas: true,
		Usage: "take the add-ons `A,B`: NAME with its variants, NAME/VARIANT, or NAME/default"},
	{Name: "k8s", Go: "Kubernetes", In: planning, Field: func(o *Options) any { return &o.Selection.Kubernetes }, Commas: true,
		Usage: "take the Kubernetes `VERSIONS`, such as 1.23,1.30-1.34 or latest"},
	{Name: "scenario", Go: "Scenarios", In: planning, Field: func(o *Options) any { return &o.Selection.Scenarios }, Commas: true,
		Usage: "take the scenarios `A,B`, by name, group or file"},
	{Name: "installer", Go: "Installers", In: planning, Field: func(o *Options) any { return &o.Selection.Installers }, Commas: true,
		Usage: "install charts with each of `A,B`: " + strings.Join(spec.ListedInstallers(), " or ")},
	{Name: "changed-since", Go: "ChangedSince", In: planning, Field: func(o *Options) any { return &o.Selection.ChangedSince },
		Usage: "take the add-ons that differ from the git revision `REF`, and their dependents"},
	{Name: "values", Go: "Values", In: planning, Field: func(o *Options) any { return &o.Selection.Values },
		Usage: "read chart values from `FILE` (repeatable)"},
	{Name: "set", Go: "Set", In: planning, Field: func(o *Options) any { return &o.Selection.Set },
		Usage: "set a chart value, as `K=V` (repeatable)"},
	{Name: "image", Go: "Images", In: planning, Field: func(o *Options) any { return &o.Selection.Images },
		Usage: "as `NAME=REF`, serve the image or archive REF wherever the add-on asks for NAME (repeatable)",
		Idle:  func(u Use) string { return u.withProvider(!u.provider().Can(spec.RunsPods)) }},
	{Name: "namespace", Go: "Namespace", In: planning, Field: func(o *Options) any { return &o.Selection.Namespace },
		Usage: "install into the namespace `NS`"},
	{Name: "upgrade-from", Go: "UpgradeFrom", In: planning, Field: func(o *Options) any { return &o.Selection.UpgradeFrom },
		Usage: "start upgrades from `SOURCE`", Idle: withoutUpgrades},
	{Name: "shard", Go: "Shard", In: planning, Field: func(o *Options) any { return &o.Selection.Shard },
		Usage: "take part I of N, as `I/N`, from 1"},
	{Name: "images", Go: "ImageDirs", In: planning, Field: func(o *Options) any { return &o.ImageDirs },
		Usage: "serve the image archives in `DIR` (repeatable)", Idle: withoutArchives},
	{Name: "mirror", Go: "Mirror", In: "init " + planning, Field: func(o *Options) any { return &o.Mirror },
		Usage: "take remote sources from their copies in `DIR`"},
	{Name: "provider", Go: "Provider", In: planning, Field: func(o *Options) any { return &o.Provider },
		Usage: "get clusters from `NAME`: " + providerChoices()},
	{Name: "context", Go: "Context", In: planning, Field: func(o *Options) any { return &o.Context },
		Usage: "with --provider existing, use the kubeconfig context `NAME`"},
	{Name: "api-binaries", Go: "APIBinaries", In: planning, Field: func(o *Options) any { return &o.APIBinaries },
		Usage: "take kube-apiserver and etcd from the folder `TEMPLATE`, such as bin/{minor} or bin/{version}",
		Env:   "SEATRIAL_API_BINARIES", LastWins: true, OfProvider: true},
	{Name: "node-image", Go: "NodeImage", In: "doctor " + planning, Field: func(o *Options) any { return &o.NodeImage },
		Usage: "use the node image `TEMPLATE`, such as mirror.example/node:{minor}",
		Env:   "SEATRIAL_NODE_IMAGE", LastWins: true, OfProvider: true, Idle: withBinaries},
	{Name: "newer-kubelet", Go: "NewerKubelet", In: planning, Field: func(o *Options) any { return &o.NewerKubelet },
		Usage: "run versions before 1.19 with the kubelet of 1.20, as a cgroup v2 host needs", OfProvider: true, Idle: inAPlan},
	{Name: "offline", Go: "Offline", In: "init doctor " + planning, Field: func(o *Options) any { return &o.Offline },
		Usage: "download nothing", Env: "SEATRIAL_OFFLINE", LastWins: true},
	{Name: "out", Go: "Out", In: "report " + running, Field: func(o *Options) any { return &o.Out }, LastWins: true, NotAgain: true,
		Usage: "write the report to `DIR` (default $SEATRIAL_OUT, a new folder in $ARTIFACTS, or ./seatrial-out)"},
	{Name: "parallel", Go: "Parallel", In: running, Field: func(o *Options) any { return &o.Parallel }, LastWins: true, NotAgain: true,
		Usage: "run `N` cells, or explore N charts, at once (default: the cells that fit the host, or 1 chart)"},
	{Name: "repeat", Go: "Repeat", In: running, Field: func(o *Options) any { return &o.Repeat }, LastWins: true,
		Usage: "run each cell `N` times, and mark it flaky if its verdict varies"},
	{Name: "shuffle", Go: "Shuffle", In: running, Field: func(o *Options) any { return &o.Shuffle }, LastWins: true, NotAgain: true,
		Usage: "run the cells in the random order that the number `SEED` gives",
		Idle: func(u Use) string {
			return when(u.Command == "explore", "on explore, which tries the most promising settings first")
		}},
	{Name: "fresh", Go: "Fresh", In: running, Field: func(o *Options) any { return &o.Fresh }, LastWins: true,
		Usage: "give each cell a new cluster, as the release profile does"},
	{Name: "reuse", Go: "Reuse", In: running, Field: func(o *Options) any { return &o.Reuse },
		Usage:    "keep a clean cluster for the next run with --reuse, until it has been idle for 30 minutes",
		LastWins: true, NotAgain: true, OfProvider: true},
	{Name: "keep-failed", Go: "KeepFailed", In: running, Field: func(o *Options) any { return &o.KeepFailed },
		Usage: "keep the cluster of a failed cell, until 'seatrial clean'", LastWins: true, OfProvider: true},
	{Name: "budget", In: "explore", Field: func(o *Options) any { return &o.Budget },
		Usage: "stop after `DURATION`, such as 10m, and list what was not reached"},
	{Name: "verbose", Short: "v", Go: "Verbose", In: "init doctor clean " + planning, Field: func(o *Options) any { return &o.Verbose },
		Usage: "write a redacted debug log to standard error", NotAgain: true},
}

func providerChoices() string {
	choices := lists.Map(providers.All, func(p cluster.Provider) string { return p.Name + " (" + p.Summary + ")" })
	return strings.Join(choices, ", ") + "; the first is the default"
}

func inAPlan(u Use) string { return when(u.Command == "plan", "on a plan") }

func withoutUpgrades(u Use) string {
	upgrades := slices.ContainsFunc(u.Cells, func(c spec.Cell) bool { return c.Older() != nil })
	return when(len(u.Cells) > 0 && !upgrades, "unless a scenario such as upgrade is selected")
}

func withBinaries(u Use) string {
	return when(u.provider().Takes("api-binaries") && u.APIBinaries != "", "where --api-binaries or SEATRIAL_API_BINARIES is set")
}

// withoutArchives knows that a provider which takes its programs from a node image looks for that among the archives,
// and that they count as an input for --changed-since.
func withoutArchives(u Use) string {
	if p := u.provider(); p.Can(spec.PullsFromMirror) || p.Takes("api-binaries") && u.APIBinaries == "" {
		return when(u.Selection.ChangedSince == "", inAPlan(u))
	}
	return u.withProvider(true)
}
