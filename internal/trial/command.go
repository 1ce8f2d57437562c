package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/process"
	"github.com/seatrial/seatrial/internal/spec"
)

// How much of a command's output a finding quotes.
const (
	quotedLines = 15
	quotedRunes = 400
)

// commands is the state of the user's commands, of which one runs at a time.
type commands struct {
	sync.Mutex
	// lines has each command line that has run.
	lines []string
}

// RunTest runs a command of the user's, with the add-on's namespace as its default. An error means that it could not do its work.
func (t *Trial) RunTest(ctx context.Context, command *spec.Command) (evidence.Test, error) {
	test, err := t.runWithAccess(ctx, command, t.target.Namespace)
	return test, errors.Join(err, t.refused())
}

// runWithAccess gives a command a kubeconfig whose default is namespace. On a user's cluster it leads to a guard.
func (t *Trial) runWithAccess(ctx context.Context, command *spec.Command, namespace string) (evidence.Test, error) {
	t.commands.Lock()
	defer t.commands.Unlock()
	config, err := clientcmd.LoadFromFile(t.Cluster.Kubeconfig)
	if err != nil {
		return evidence.Test{}, err
	}
	if !t.Cluster.Can(spec.Disposable) {
		var guard io.Closer
		if guard, config, err = t.startGuard(ctx); err != nil {
			return evidence.Test{}, fmt.Errorf("guard the cluster: %w", err)
		}
		defer guard.Close()
	}
	for _, each := range config.Contexts {
		each.Namespace = namespace
	}
	return t.runCommand(ctx, command, config)
}

// AwaitCommand waits for the end of an installing command, which takes a moment if it was cut short.
// It returns an error if the installer, of any kind, tried to change an object in a user's cluster that is not the run's own.
func (t *Trial) AwaitCommand() error {
	t.commands.Lock()
	defer t.commands.Unlock()
	err := t.refused()
	if err != nil && t.installed.Package.Release.Command != nil {
		// A command has no render for CheckVacant to go by.
		return fmt.Errorf("%s %w: %w", t.target.Release, ErrInstalled, err)
	}
	return err
}

// runCommand keeps the command's output among the cell's logs.
func (t *Trial) runCommand(ctx context.Context, command *spec.Command, config *api.Config) (_ evidence.Test, err error) {
	line := strings.Join(command.Args, " ")
	command = command.Filled("namespace", t.target.Namespace)
	test := evidence.Test{Program: command.Args[0], Start: time.Now(), Timeout: cmp.Or(command.Timeout, t.target.Timeout)}
	folder, err := os.MkdirTemp(filepath.Dir(t.Cluster.Kubeconfig), "command-")
	if err != nil {
		return test, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	kubeconfig := filepath.Join(folder, "kubeconfig")
	if err := t.writeKubeconfig(kubeconfig, config); err != nil {
		return test, fmt.Errorf("write a kubeconfig for %s: %w", test.Program, err)
	}
	env := process.Environment(command.Env, t.cellVariables(kubeconfig))
	t.learnSecrets(command.Args, env)
	result, err := process.Run(ctx, command, env, test.Timeout)
	if err != nil {
		return test, err
	}
	output := strings.ToValidUTF8(colour.ReplaceAllString(result.Output, ""), "\ufffd")
	test.Command = line
	test.Repeats = len(lists.Filter(t.commands.lines, func(earlier string) bool { return earlier == line }))
	t.commands.lines = append(t.commands.lines, line)
	test.Log = fmt.Sprintf("command-%d_%s.log", len(t.commands.lines), filepath.Base(test.Program))
	t.Recorder.AddLog(test.Log, output)
	// The watches catch up first, so that a Secret which the command has made is known before any line is cut.
	if ctx.Err() == nil {
		err = t.Recorder.Rewatch()
	}
	test.Error = result.Exit
	test.TimedOut = result.TimedOut
	test.Output = lastLines(t.Redactor.Text(output))
	return test, err
}

var colour = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)

func (t *Trial) cellVariables(kubeconfig string) map[string]string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return map[string]string{
		"KUBECONFIG":          kubeconfig,
		"KUBERC":              "off", // kubectl's preferences can name a server
		"SEATRIAL_NAMESPACE":  t.target.Namespace,
		"SEATRIAL_RELEASE":    t.target.Release,
		"SEATRIAL_ADDON":      t.Cell.Addon,
		"SEATRIAL_KUBERNETES": t.Cell.Kubernetes.String(),
		"SEATRIAL_SCENARIO":   t.Cell.Scenario.Name,
		"SEATRIAL_INSTALLER":  t.facts.Latest().Installer,
	}
}

// writeKubeconfig gives each command a file of its own, because `kubectl config` and some installers write to theirs.
func (t *Trial) writeKubeconfig(path string, config *api.Config) error {
	for _, user := range config.AuthInfos {
		for _, secret := range []string{string(user.ClientKeyData), user.Token, user.Password} {
			t.Redactor.Learn(secret)
		}
	}
	return clientcmd.WriteToFile(*config, path)
}

// learnSecrets takes the arguments and variables with a secret-looking name, as it does those of a container.
func (t *Trial) learnSecrets(args []string, env map[string]string) {
	words := lists.Map(args, func(word string) any { return word })
	var variables []any
	for name, value := range env {
		if _, err := os.Stat(value); err != nil { // a path, such as PWD, says only where a secret might be
			variables = append(variables, map[string]any{"name": name, "value": value})
		}
	}
	t.Redactor.LearnObject(map[string]any{"args": words, "env": variables})
}

func lastLines(output string) (lines []string) {
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines[max(0, len(lines)-quotedLines+1):], fmt.Sprintf("%.*s", quotedRunes, line))
		}
	}
	return lines
}
