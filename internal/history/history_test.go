package history

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/seatrial/seatrial/internal/source"
	"github.com/seatrial/seatrial/internal/spec"
)

// TestPlans plans matrices in real git repositories. Its scripts have these commands:
//
//	commit [TAG...]       commits everything
//	write FILE LINE       replaces a file
//	version VERSION       sets the version of charts/app
//	flag NAME VALUE       gives the later plans this one flag
//	changed REF [NAME...] checks the add-ons that --changed-since REF selects
//	older ADDON           prints the release that the add-on's upgrade starts from, and what the fetcher finds there
func TestPlans(t *testing.T) {
	open := func(ts *testscript.TestScript) (*source.Fetcher, error) {
		o := source.Options{CacheDir: ts.Getenv("WORK") + "/.cache", Offline: true, Mirror: ts.Getenv("MIRROR")}
		return source.Open(o)
	}
	plan := func(ts *testscript.TestScript, refused bool, s spec.Selection) []spec.Cell {
		s.File, s.History = ts.MkAbs("matrix.yaml"), New(t.Context(), true, func() (*source.Fetcher, error) { return open(ts) })
		switch value := ts.Getenv("VALUE"); ts.Getenv("FLAG") {
		case "values":
			s.Values = []string{ts.MkAbs(value)}
		case "image":
			s.Images = []string{value}
		case "set":
			s.Set = []string{value}
		case "images":
			s.OwnImages = true
		}
		cells, err := spec.Plan(s)
		if (err != nil) != refused {
			ts.Fatalf("got the error %v", err)
		}
		_, err = fmt.Fprint(ts.Stderr(), err)
		ts.Check(err)
		return cells
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"commit": func(ts *testscript.TestScript, _ bool, tags []string) {
				ts.Check(ts.Exec("git", "add", "--all"))
				ts.Check(ts.Exec("git", "commit", "--allow-empty", "--message", "next"))
				for _, tag := range tags {
					ts.Check(ts.Exec("git", "tag", tag))
				}
			},
			"write": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(args[1]+"\n"), 0o644))
			},
			"version": func(ts *testscript.TestScript, _ bool, args []string) {
				rest, _, _ := strings.Cut(ts.ReadFile("charts/app/Chart.yaml"), "version: ")
				ts.Check(os.WriteFile(ts.MkAbs("charts/app/Chart.yaml"), []byte(rest+"version: "+args[0]+"\n"), 0o644))
			},
			"flag": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv("FLAG", args[0])
				ts.Setenv("VALUE", args[1])
			},
			"changed": func(ts *testscript.TestScript, refused bool, args []string) {
				var got []string
				for _, c := range plan(ts, refused, spec.Selection{ChangedSince: args[0]}) {
					got = append(got, c.Addon+":"+c.Scenario.Name)
				}
				if got = strings.Fields(strings.ReplaceAll(strings.Join(got, " "), ":install", "")); !slices.Equal(got, args[1:]) {
					ts.Fatalf("selected %v", got)
				}
			},
			"older": func(ts *testscript.TestScript, refused bool, args []string) {
				for _, c := range plan(ts, refused, spec.Selection{Addons: args, Scenarios: []string{"upgrade"}}) {
					fetcher, err := open(ts)
					ts.Check(err)
					describe(t, ts, fetcher, c)
				}
			},
		},
	})
}

func describe(t *testing.T, ts *testscript.TestScript, fetcher *source.Fetcher, c spec.Cell) {
	r := c.Older()
	if r == nil {
		_, err := fmt.Fprintln(ts.Stdout(), "none:", c.NoPrevious)
		ts.Check(err)
		return
	}
	sources := r.Manifests
	if r.Chart != nil {
		sources = []spec.Source{*r.Chart}
	}
	for _, s := range sources {
		local, err := fetcher.Fetch(t.Context(), s)
		ts.Check(err)
		if r.Chart != nil {
			local.Path = filepath.Join(local.Path, "Chart.yaml")
		}
		text, err := os.ReadFile(local.Path)
		ts.Check(err)
		_, err = fmt.Fprintf(ts.Stdout(), "%s: %s %v\n", c.Previous, strings.Join(strings.Fields(string(text)), " "), r.Values)
		ts.Check(err)
	}
}
