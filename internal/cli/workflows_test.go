package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/internal/report"
	"github.com/seatrial/seatrial/internal/spec"
)

// A pipeline plays the jobs of a workflow on this machine, each in a new folder. Cells pass without a cluster.
type pipeline struct {
	*testing.T
	project, base, artifacts string
	// env has a docker that only writes an archive, and a go that only installs the scripted program.
	env []string
}

func newPipeline(t *testing.T, system string) *pipeline {
	tools := t.TempDir()
	p := &pipeline{T: t, project: filepath.Join(t.TempDir(), "greeter")}
	p.env = append(os.Environ(), "PATH="+tools+":"+os.Getenv("PATH"), "TOOLS="+tools, "EVERY_VERDICT=pass", "GITHUB_ACTIONS=",
		"SEATRIAL_OFFLINE=1", "SEATRIAL_CACHE="+t.TempDir(), "TMPDIR="+t.TempDir(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	p.check(os.CopyFS(filepath.Join(p.project, "chart"), os.DirFS("../../examples/chart")))
	p.bash(p.project, `
		printf '#!/bin/sh\nexec scripted "$@"\n' >"$TOOLS/seatrial"
		printf '#!/bin/sh\n[ "$1" = build ] || echo image >"$3"\n' >"$TOOLS/docker"
		printf '#!/bin/sh\nmkdir -p "$GOBIN" && cp "$TOOLS/seatrial" "$GOBIN"\n' >"$TOOLS/go"
		chmod +x "$TOOLS"/*
		echo 'kubeVersion: ">=1.29.0-0"' >>chart/Chart.yaml
		sed -i.old 's,seatrial.local/probe,example.com/greeter,' chart/values.yaml chart/templates/* && rm chart/*.old chart/templates/*.old
		mkdir chart/ci && touch Dockerfile chart/ci/ha-values.yaml
		git init --quiet && git config user.name test && git config user.email test@example.com
		seatrial init --ci `+system+`
		git add --all && git commit --quiet --message first`)
	p.base = strings.TrimSpace(p.bash(p.project, "git rev-parse HEAD"))
	p.bash(p.project, "echo change >README.md && git add --all && git commit --quiet --message second")
	return p
}

func (p *pipeline) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *pipeline) bash(dir, script string, env ...string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir = dir
	cmd.Env = slices.Concat(p.env, env)
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%v\n%s\n%s", err, script, out)
	}
	return string(out)
}

// wantEveryCell checks that the merged report has the cells of the profile.
func (p *pipeline) wantEveryCell(dir, profile string) {
	p.Helper()
	merged, err := report.Read(filepath.Join(dir, "seatrial-out"))
	p.check(err)
	cells, err := spec.Plan(spec.Selection{File: filepath.Join(p.project, "matrix.yaml"), Profile: profile})
	p.check(err)
	if len(merged.Cells) != len(cells) || len(cells) == 0 {
		p.Errorf("the report of the profile %q has %d of %d cells", profile, len(merged.Cells), len(cells))
	}
}

// wantExample compares a file with its copy in examples/ci, to which the manual leads.
func (p *pipeline) wantExample(name string) string {
	p.Helper()
	written := p.bash(p.project, "cat "+name)
	text := regexp.MustCompile(`seatrial@\S+`).ReplaceAllString(written, "seatrial@"+unknownRevision)
	text = regexp.MustCompile(`parallel: \d+`).ReplaceAllString(text, "parallel: 4") // which grows with each version and scenario
	if path := filepath.Join("../../examples/ci", name); *update {
		p.check(cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)))
	}
	if text != read(p.T, "examples/ci/"+name) {
		p.Errorf("examples/ci/%s is not what init writes: run this test with -update", name)
	}
	return written
}

type githubStep struct {
	ID, Uses, Run string
	With          map[string]string
}

var expression = regexp.MustCompile(`\$\{\{ (\S+) }}`)

// job plays the steps, with the action's own script. It returns the workspace, and what the steps have output.
func (p *pipeline) job(steps []githubStep, context map[string]string) (dir, output string) {
	dir = p.TempDir()
	temp := p.TempDir()
	context["runner.temp"] = temp
	context["github.event.pull_request.base.sha"] = p.base
	actions := load[struct{ Runs struct{ Steps []githubStep } }](p.T, read(p.T, "action.yml")).Runs.Steps
	script := actions[slices.IndexFunc(actions, func(s githubStep) bool { return s.ID == "command" })].Run
	for _, step := range steps {
		with := func(key string) string {
			return expression.ReplaceAllStringFunc(step.With[key], func(text string) string {
				return context[expression.FindStringSubmatch(text)[1]]
			})
		}
		env := []string{"RUNNER_TEMP=" + temp, "ARTIFACTS_DIR=" + p.artifacts, "NAME=" + with("name") + with("pattern"), "PLACE=" + with("path")}
		switch action, _, _ := strings.Cut(step.Uses, "@"); action {
		case "":
			p.bash(dir, step.Run, env...)
		case "actions/checkout":
			p.bash(dir, "git clone --quiet "+p.project+" .")
		case "actions/upload-artifact":
			p.bash(dir, `mkdir "$ARTIFACTS_DIR/$NAME"; [ -f "$PLACE" ] || PLACE+=/.; cp -r "$PLACE" "$ARTIFACTS_DIR/$NAME"`, env...)
		case "actions/download-artifact":
			p.bash(dir, `mkdir -p "$PLACE"; cp -r "$ARTIFACTS_DIR"/$NAME/. "$PLACE"`, env...)
		default:
			p.bash(dir, script, append(env, "COMMAND="+cmp.Or(with("command"), "run"), "ARGS="+with("args"),
				"GITHUB_OUTPUT="+temp+"/output", "GITHUB_PATH="+temp+"/path", "GITHUB_ENV="+temp+"/env")...)
		}
	}
	return dir, p.bash(temp, "touch output; cat output")
}

func TestGitHubWorkflows(t *testing.T) {
	p := newPipeline(t, "github")
	for name, profile := range map[string]string{"pull-request": "", "nightly": "nightly", "release": "release"} {
		text := p.wantExample(".github/workflows/seatrial-" + name + ".yaml")
		checkWorkflow(t, text)
		jobs := load[struct {
			Jobs map[string]struct{ Steps []githubStep }
		}](t, text).Jobs
		p.artifacts = t.TempDir()
		_, output := p.job(jobs["plan"].Steps, map[string]string{})
		shards := load[struct{ Include []struct{ Shard string } }](t, strings.TrimPrefix(output, "matrix=")).Include
		for i, job := range shards {
			p.job(jobs["shard"].Steps, map[string]string{"matrix.shard": job.Shard, "strategy.job-index": strconv.Itoa(i)})
		}
		dir, _ := p.job(jobs["report"].Steps, map[string]string{})
		p.wantEveryCell(dir, profile)
		if (len(shards) == 1) != (profile == "") {
			t.Errorf("%s has %d shards", name, len(shards))
		}
	}
}

func TestGitLabPipelines(t *testing.T) {
	p := newPipeline(t, "gitlab")
	jobs := load[map[string]struct {
		Script    []string
		Parallel  int
		Artifacts struct{ Paths []string }
	}](t, p.wantExample(".gitlab-ci.yml"))
	for name, profile := range map[string]string{"merge-request": "", "nightly": "nightly", "release": "release"} {
		artifacts := t.TempDir()
		var dir string
		for _, job := range []string{"program", "image", name, "report"} {
			job := jobs["seatrial-"+job]
			for i := range max(job.Parallel, 1) {
				dir = t.TempDir()
				env := []string{"CI_MERGE_REQUEST_DIFF_BASE_SHA=" + p.base}
				if job.Parallel > 0 {
					env = append(env, fmt.Sprint("CI_NODE_INDEX=", i+1), fmt.Sprint("CI_NODE_TOTAL=", job.Parallel))
				}
				p.bash(dir, fmt.Sprintf("git clone --quiet %s .\ncp -r %s/. .\n%s\ncp -r %s %[2]s",
					p.project, artifacts, strings.Join(job.Script, "\n"), job.Artifacts.Paths[0]), env...)
			}
		}
		p.wantEveryCell(dir, profile)
	}
}

func TestTheActionReadsQuotes(t *testing.T) {
	p := &pipeline{T: t, env: os.Environ()}
	tools := t.TempDir()
	p.bash(tools, `printf '#!/bin/bash\nprintf "<%%s>" "$@" >>"$GITHUB_OUTPUT"\n' >seatrial; chmod +x seatrial`)
	p.env = append(p.env, "PATH="+tools+":"+os.Getenv("PATH"))
	args := "--set \"a=b c\"\n --set d=e\\,f '$(false)' *.txt"
	_, got := p.job([]githubStep{{Run: "touch 1.txt 2.txt"}, {Uses: "./", With: map[string]string{"args": args}}}, map[string]string{})
	if want := `<run><--set><a=b c><--set><d=e\,f><$(false)><1.txt><2.txt>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
