package cli

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// example finds a block of code, with its language and the file's name in its first line.
var example = regexp.MustCompile("(?s)```(\\w+)\n(?:(?:#|//) (\\S+)\n)?(.*?)```")

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../..", path))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func load[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

type action struct {
	Inputs map[string]struct{ Default string }
}

func TestManualHasTheActionsInputs(t *testing.T) {
	_, table, _ := strings.Cut(read(t, "docs/guide.md"), "| input | default |")
	table, _, _ = strings.Cut(table, "\n\n")
	documented := map[string]struct{ Default string }{}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| ([^|]*)\\|").FindAllStringSubmatch(table, -1) {
		documented[row[1]] = struct{ Default string }{strings.Trim(row[2], "` ")}
	}
	if actual := load[action](t, read(t, "action.yml")).Inputs; !maps.Equal(actual, documented) {
		t.Errorf("action.yml has %v, and docs/guide.md %v", actual, documented)
	}
}

func TestExamplesLoad(t *testing.T) {
	for _, page := range []string{"guide.md", "findings.md"} {
		for _, block := range example.FindAllStringSubmatch(read(t, "docs/"+page), -1) {
			switch language, file, text := block[1], block[2], block[3]; {
			case language == "sh":
				checkCommands(t, text)
			case language == "yaml": // Packages spec and source load these.
			case file == "" || !strings.Contains(read(t, file), text):
				t.Errorf("%s: this example is not part of the file %q:\n%s", page, file, text)
			}
		}
	}
	for _, cmd := range newRoot(backend{}).Commands() {
		checkCommands(t, cmd.Example)
	}
	checkWorkflow(t, read(t, ".github/workflows/nightly.yaml"))
	checkWorkflow(t, read(t, ".github/workflows/pull-request.yaml"))
}

// checkCommands parses the flags of each line that calls seatrial.
func checkCommands(t *testing.T, text string) {
	t.Helper()
	for _, line := range regexp.MustCompile(`(?m)^ *seatrial (.*)`).FindAllStringSubmatch(text, -1) {
		cmd, args, err := newRoot(backend{}).Find(strings.Fields(line[1]))
		if err = cmp.Or(err, cmd.ParseFlags(args)); err != nil {
			t.Errorf("%s: %v", line[0], err)
		}
	}
}

// checkWorkflow checks the steps that use the action. The rest is for hack/actionlint.sh.
func checkWorkflow(t *testing.T, text string) {
	t.Helper()
	type step struct {
		Uses string
		With map[string]string
	}
	inputs := load[action](t, read(t, "action.yml")).Inputs
	for _, job := range load[struct {
		Jobs map[string]struct{ Steps []step }
	}](t, text).Jobs {
		for _, s := range job.Steps {
			if s.Uses != "./" && !strings.HasPrefix(s.Uses, "seatrial/") {
				continue
			}
			for name := range s.With {
				if _, ok := inputs[name]; !ok {
					t.Errorf("the action has no input %s", name)
				}
			}
			checkCommands(t, "seatrial "+cmp.Or(s.With["command"], "run")+" "+s.With["args"])
		}
	}
}
