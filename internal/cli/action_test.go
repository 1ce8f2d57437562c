package cli

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// publish makes a site with a repository whose first commit is v1.0.0. The archive of v1.0.1 is damaged, and v1.0.2 has no checksum.
const publish = `
	mkdir -p site/o/r/releases/download bin
	printf '#!/bin/sh\necho "$@" >"$RUNNER_TEMP/gh"; [ -z "$FORGED" ]\n' >bin/gh; chmod +x bin/gh
	echo program >seatrial
	for tag in v1.0.0 v1.0.1 v1.0.2; do (
		mkdir site/o/r/releases/download/$tag; cd site/o/r/releases/download/$tag
		tar -czf seatrial_${tag}_linux_arm64.tar.gz -C "$OLDPWD" seatrial
		sha256sum *.tar.gz >checksums.txt
	) done
	echo more >>site/o/r/releases/download/v1.0.1/seatrial_v1.0.1_linux_arm64.tar.gz
	: >site/o/r/releases/download/v1.0.2/checksums.txt
	git init --quiet work; cd work; git config user.name test; git config user.email test@example.com
	git commit --quiet --allow-empty --message first; git tag --message first v1.0.0
	git commit --quiet --allow-empty --message second; git update-server-info
	cp -r .git/. ../site/o/r
	git rev-parse HEAD~ HEAD`

func TestTheActionDownloadsItsRelease(t *testing.T) {
	dir := t.TempDir()
	p := &pipeline{T: t, env: append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "PATH="+dir+"/bin:"+os.Getenv("PATH"))}
	commits := strings.Fields(p.bash(dir, publish))
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(dir, "site"))))
	defer server.Close()
	steps := load[struct{ Runs struct{ Steps []githubStep } }](t, read(t, "action.yml")).Runs.Steps
	script := steps[slices.IndexFunc(steps, func(s githubStep) bool { return s.ID == "release" })].Run

	for _, c := range []struct{ ref, env, output, refusal string }{
		{ref: "v1.0.0", output: "tag=v1.0.0\n"},
		{ref: commits[0], output: "tag=v1.0.0\n"},
		{ref: commits[1]},
		{ref: "main"},
		{ref: ""},
		{ref: "v1.0.1", refusal: "does not match"},
		{ref: "v1.0.2", refusal: "does not match"},
		{ref: "v1.0.3", refusal: "does not give checksums.txt"},
		{ref: "v1.0.0", env: "FORGED=1", refusal: "exit status 1"},
		{ref: "v1.0.0", env: "RUNNER_OS=Windows", refusal: "no release for Windows"},
	} {
		temp := t.TempDir()
		cmd := exec.CommandContext(t.Context(), "bash", "-ec", script)
		cmd.Dir = "../.."
		cmd.Env = slices.Concat(p.env, []string{
			"GITHUB_SERVER_URL=" + server.URL, "REPOSITORY=o/r", "REF=" + c.ref,
			"RUNNER_OS=Linux", "RUNNER_ARCH=ARM64", "RUNNER_TEMP=" + temp, "GITHUB_OUTPUT=" + temp + "/output",
		}, strings.Fields(c.env))
		said, err := cmd.CombinedOutput()
		if (err != nil) != (c.refusal != "") || err != nil && !strings.Contains(string(said)+err.Error(), c.refusal) {
			t.Errorf("%+v: %v: %s", c, err, said)
		}
		output, _ := os.ReadFile(temp + "/output")
		program, _ := os.ReadFile(temp + "/seatrial-bin/seatrial")
		asked, _ := os.ReadFile(temp + "/gh")
		if string(output) != c.output || (string(program) == "program\n") != (c.output != "") {
			t.Errorf("%+v: the output is %q, and the program %q", c, output, program)
		}
		if c.output != "" && !strings.HasSuffix(string(asked), "seatrial_v1.0.0_linux_arm64.tar.gz --repo o/r\n") {
			t.Errorf("%+v: gh was asked %q", c, asked)
		}
	}
}
