package cli

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/internal/cluster/providers"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/versions"
)

// addCompletion adds the completion command, and teaches the shell the values of each command's flags.
func addCompletion(root *cobra.Command) {
	folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	yamlFiles := cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt)
	// A key is a flag's name, or the name that its usage gives to the value.
	values := map[string]cobra.CompletionFunc{
		"FILE": yamlFiles, "DIR": folders, "api-binaries": folders, "SOURCE": cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		"provider": cobra.FixedCompletions(providers.Names(), cobra.ShellCompDirectiveNoFileComp),
		"format":   cobra.FixedCompletions([]string{"text", "json", "github"}, cobra.ShellCompDirectiveNoFileComp),
		"profile":  oneOf(profileNames), "context": oneOf(contextNames),
		"installer": listOf(func(*cobra.Command) []string { return spec.ListedInstallers() }),
		"addon":     listOf(addonNames), "k8s": listOf(versionNames), "scenario": listOf(scenarioNames),
	}
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			complete := cobra.NoFileCompletions
			placeholder, _ := pflag.UnquoteUsage(f)
			for _, key := range []string{placeholder, f.Name} {
				if own, ok := values[key]; ok {
					complete = own
				}
			}
			_ = cmd.RegisterFlagCompletionFunc(f.Name, complete) // It fails only for a flag that is absent or has one.
		})
	}
	root.InitDefaultCompletionCmd()
	commands := root.Commands()
	cmd := commands[slices.IndexFunc(commands, func(c *cobra.Command) bool { return c.Name() == "completion" })]
	cmd.Use = "completion SHELL"
	cmd.Short = "Print the completion script for bash, zsh, fish or powershell"
	cmd.Example = `  source <(seatrial completion bash)
  seatrial completion fish > ~/.config/fish/completions/seatrial.fish`
	cmd.RunE = func(*cobra.Command, []string) error {
		return errors.New("name the shell: bash, zsh, fish or powershell")
	}
}

func oneOf(names func(*cobra.Command) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return names(cmd), cobra.ShellCompDirectiveNoFileComp
	}
}

// listOf completes the last item of a list with commas, or leaves it to the shell if that is a path.
func listOf(names func(*cobra.Command) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		if strings.HasPrefix(typed, ".") || strings.HasPrefix(typed, "/") {
			return nil, cobra.ShellCompDirectiveDefault
		}
		before := typed[:strings.LastIndex(typed, ",")+1]
		for _, name := range names(cmd) {
			if strings.HasPrefix(before+name, typed) && !slices.Contains(strings.Split(before, ","), name) {
				offers = append(offers, before+name)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

// An outline is the names in a matrix. Completion has nowhere to report a mistake, so it offers what it can read.
type outline struct {
	Addons   map[string]struct{ Variants map[string]yaml.Node }
	Profiles map[string]yaml.Node
}

func readOutline(cmd *cobra.Command) (o outline) {
	if data, err := os.ReadFile(cmp.Or(cmd.Flag("file").Value.String(), spec.DefaultMatrix)); err == nil {
		_ = yaml.Unmarshal(data, &o)
	}
	return o
}

// offered sorts names from a file, and leaves out those that a terminal would act on.
func offered(names []string) []string {
	return slices.DeleteFunc(lists.Sorted(names), func(name string) bool { return name == "" || report.Plain(name) != name })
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
		return spec.BuiltinAddons()
	}
	return offered(names)
}

func versionNames(*cobra.Command) []string {
	return append(lists.Map(versions.All(), versions.Kubernetes.String), "latest")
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
