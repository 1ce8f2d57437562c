package cli

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/addons"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// An outline is the names in a matrix. Completion has nowhere to report a mistake, so it offers what it can read.
type outline struct {
	Addons   map[string]struct{ Variants map[string]yaml.Node }
	Profiles map[string]yaml.Node
}

func readOutline(cmd *cobra.Command) (o outline) {
	if data, err := os.ReadFile(cmp.Or(cmd.Flag("file").Value.String(), "matrix.yaml")); err == nil {
		_ = yaml.Unmarshal(data, &o)
	}
	return o
}

// offered sorts names from a file, and leaves out those that a terminal would act on.
func offered(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" || report.Plain(name) != name })
}

func profileNames(cmd *cobra.Command) []string {
	return offered(slices.AppendSeq([]string{"release"}, maps.Keys(readOutline(cmd).Profiles)))
}

// addonNames lists the matrix's add-ons and variants, or else the built-in definitions.
func addonNames(cmd *cobra.Command) (names []string) {
	for name, addon := range readOutline(cmd).Addons {
		names = append(names, name)
		for variant := range addon.Variants {
			names = append(names, name+"/"+variant, name+"/default")
		}
	}
	if names == nil {
		files, _ := fs.Glob(addons.Files, "*.yaml") // Only a malformed pattern is an error.
		for _, file := range files {
			names = append(names, strings.TrimSuffix(file, ".yaml"))
		}
	}
	return offered(names)
}

func versionNames(*cobra.Command) (names []string) {
	names = lists.Map(versions.All(), versions.Kubernetes.String)
	return append(names, "latest")
}

func scenarioNames(*cobra.Command) []string {
	names := []string{"all"}
	for _, scenario := range spec.Builtin() {
		names = append(names, scenario.Name, scenario.Group)
	}
	return offered(names)
}

func contextNames(*cobra.Command) []string {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.MigrationRules = nil // they would write to ~/.kube
	config, err := rules.Load()
	if err != nil {
		return nil
	}
	return offered(slices.Collect(maps.Keys(config.Contexts)))
}
