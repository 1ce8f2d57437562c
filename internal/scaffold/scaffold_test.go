package scaffold

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

var update = flag.Bool("update", false, "rewrite the matrices that the scripts compare with")

func TestProjects(t *testing.T) {
	fetcher, err := source.Open(source.Options{CacheDir: t.TempDir(), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	// "init PATH" writes a new matrix.yaml, all of whose profiles must plan. Its stdout is the add-ons' part.
	initialise := func(ts *testscript.TestScript, refused bool, args []string) {
		file := ts.MkAbs("matrix.yaml")
		ts.Check(os.RemoveAll(file))
		matrix, err := Write(t.Context(), fetcher, ts.MkAbs(args[0]), file)
		text := matrix.Text
		if (err != nil) != refused {
			ts.Fatalf("got the error %v, and:\n%s", err, text)
		}
		if refused {
			_, err = ts.Stderr().Write([]byte(err.Error()))
			ts.Check(err)
			return
		}
		for _, profile := range []string{"", "nightly", "release"} {
			if cells, err := spec.Plan(spec.Selection{File: file, Profile: profile}); len(cells) == 0 {
				ts.Fatalf("the profile %q has no cells: %v\n%s", profile, err, text)
			}
		}
		addons, _, _ := strings.Cut(text, "profiles:")
		_, err = ts.Stdout().Write([]byte(addons))
		ts.Check(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			page, err := os.ReadFile("../../docs/guide.md")
			_, example, _ := strings.Cut(string(page), "# matrix.yaml\n")
			example, _, _ = strings.Cut(example, "```")
			return errors.Join(err, os.WriteFile(filepath.Join(env.WorkDir, "manual.txt"), []byte(example), 0o644))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"init": initialise},
	})
}
