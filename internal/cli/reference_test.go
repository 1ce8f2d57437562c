package cli

import (
	"flag"
	"fmt"
	"go/format"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/seatrial/seatrial/internal/run"
)

var update = flag.Bool("update", false, "write the generated files anew")

func holdCurrent(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile("../../"+path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if read(t, path) != want {
		t.Errorf("%s is stale: run go test ./internal/cli -run Generated -update", path)
	}
}

func TestGeneratedGoOptions(t *testing.T) {
	const path, mark = "e2e/options.go", "generated from the table of flags.\n\n"
	head, _, _ := strings.Cut(read(t, path), mark)
	var fields strings.Builder
	for _, f := range run.Flags {
		if f.TakenBy("run") {
			fmt.Fprintf(&fields, "%s %s // --%s\n", f.Go, f.Value(new(run.Options)).Type(), f.Name)
		}
	}
	source, err := format.Source([]byte(head + mark + fields.String() + "}\n"))
	if err != nil {
		t.Fatal(err)
	}
	holdCurrent(t, path, string(source))
}

func TestGeneratedReference(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Reference\n\n<!-- Generated from the code by: go test ./internal/cli -run Generated -update -->\n\n" +
		"[Commands](#commands) · [Flags](#flags) · [Keys of files](#keys-of-files) · [report.json](#reportjson)\n")
	writeCommands(t, &page)
	writeFlags(&page)
	page.WriteString("\n## Keys of files\n\nAn add-on file has the keys of an [addon](#addon).\n")
	newFieldLists(t, "yaml", "spec").write(&page, "spec.matrix", "spec.Scenario")
	page.WriteString("\n## report.json\n\nFields may be added without a new `schemaVersion`. One marked ? is left out when it is empty.\n")
	newFieldLists(t, "json", "report", "evidence", "diagnose", "spec").write(&page, "report.document")
	holdCurrent(t, "docs/reference.md", page.String())
}

func writeCommands(t *testing.T, page *strings.Builder) {
	t.Helper()
	page.WriteString("\n## Commands\n\n| command | does |\n| --- | --- |\n")
	for _, cmd := range newRoot(backend{}).Commands() {
		fmt.Fprintf(page, "| `%s` | %s |\n", cmd.Use, cmd.Short)
		if !strings.Contains(cmd.Example, "seatrial "+cmd.Name()) {
			t.Errorf("%s --help has no example", cmd.Name())
		}
	}
}

func writeFlags(page *strings.Builder) {
	var flags []*pflag.Flag
	commands := map[string][]string{}
	all := newRoot(backend{}).Commands()
	first := slices.IndexFunc(all, func(cmd *cobra.Command) bool { return cmd.Name() == "run" })
	for _, cmd := range slices.Concat(all[first:], all[:first]) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if commands[f.Name] = append(commands[f.Name], cmd.Name()); len(commands[f.Name]) == 1 {
				flags = append(flags, f)
			}
		})
	}
	page.WriteString("\n## Flags\n\n\"All\" is `run`, `explore`, `plan` and `prepare`. The last column is the field of [`e2e.Options`](guide.md#in-a-go-suite).\n" +
		"\n| flag | commands | meaning | in Go |\n| --- | --- | --- | --- |\n")
	for _, f := range flags {
		placeholder, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + placeholder)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		takers := commands[f.Name]
		others := slices.DeleteFunc(slices.Clone(takers), func(command string) bool {
			return slices.Contains([]string{"run", "explore", "plan", "prepare"}, command)
		})
		if len(takers)-len(others) == 4 {
			takers = slices.Insert(others, 0, "all")
		}
		fmt.Fprintf(page, "| `%s` | %s | %s | %s |\n", name, strings.Join(takers, ", "), usage, row(f.Name).Go)
	}
}
