package spec

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/lists"
)

// A Command is a program of the user's, with its arguments. No shell reads it.
// In a file it is a list of words, a string that is split into words, or a mapping.
type Command struct {
	// Args is the program, on PATH or by its path, and its arguments. "{namespace}" stands for the add-on's namespace.
	Args commandLine `yaml:"command" jsonschema:"required"`
	// Env holds more environment variables.
	Env map[string]string `yaml:"env,omitempty"`
	// Timeout sends SIGTERM to the command and its children, and SIGKILL 3 s later. It defaults to the add-on's.
	Timeout time.Duration `yaml:"timeout,omitempty"`
	// Dir is the working folder. It defaults to the folder of the file that names the command.
	Dir string `yaml:"dir,omitempty" json:"-"`

	// Base is the folder of the file that names the command. Like Dir, it is absolute once the file is loaded.
	Base string `yaml:"-" json:"-"`
}

// Commands install an add-on that has a program for that. In a file, one command alone is the install.
type Commands struct {
	// Install installs the add-on.
	Install *Command `yaml:"install" jsonschema:"required"`
	// Upgrade moves an older release to this one. It defaults to Install.
	Upgrade *Command `yaml:"upgrade,omitempty"`
	// Uninstall removes the add-on. Without it, a scenario that uninstalls is not applicable.
	Uninstall *Command `yaml:"uninstall,omitempty"`
}

// A commandLine is a program and its arguments.
type commandLine []string

// shortForm splits a string as a shell would, by rewriting the node. Nothing in it is expanded.
func (commandLine) shortForm(node *yaml.Node) any { //nolint:unparam // it is a shortener, for which nil means the node itself
	words, err := shellquote.Split(node.Value)
	if node.Kind != yaml.ScalarNode || err != nil || shellOperator(node.Value) != "" {
		return nil
	}
	*node = yaml.Node{Kind: yaml.SequenceNode, Line: node.Line}
	for _, word := range words {
		node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: word, Line: node.Line})
	}
	return nil
}

func (commandLine) check(at position) error {
	if at.node.Kind != yaml.ScalarNode {
		return nil
	}
	if _, err := shellquote.Split(at.node.Value); err != nil {
		return at.errorf("this command has a quote that is not closed, or ends with a backslash")
	}
	return at.errorf(`this command has an unquoted %s, but no shell runs it, so only its first program would run: `+
		`ask for a shell, as in [sh, -c, "./first && ./second"], or quote the argument`, shellOperator(at.node.Value))
}

var (
	// quoted matches what a shell takes literally, and operator what ends a command there. An & within a word is left to URLs.
	quoted   = regexp.MustCompile(`(?s)\\.|'[^']*'|"(\\.|[^"\\])*"`)
	operator = regexp.MustCompile(`&&|\|\|?|;|\n|&( |\t|$)`)
)

// shellOperator names the first operator that would start another command in a shell. It is empty if there is none.
func shellOperator(line string) string {
	found := operator.FindString(quoted.ReplaceAllString(strings.TrimSpace(line), "x"))
	if found == "\n" {
		return "line break"
	}
	return strings.TrimSpace(found)
}

func (c *Command) shortForm(node *yaml.Node) any {
	if node.Kind != yaml.MappingNode {
		return &c.Args
	}
	return nil
}

func (c *Command) check(at position) (err error) {
	if len(c.Args) == 0 || c.Args[0] == "" {
		return at.errorf("this needs a command, such as [./check.sh, --fast]")
	}
	var errs problems
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if name == "" || strings.Contains(name, "=") {
			errs.add(at.key("env").errorf("%q cannot be the name of an environment variable", name))
		} else if PicksCluster(name) {
			errs.add(at.key("env").errorf("env cannot set %s: a command works on the cluster and the namespace of its cell", name))
		}
	}
	c.Base, err = at.locate(".")
	errs.add(err)
	c.Dir, err = at.key("dir").locate(cmp.Or(c.Dir, "."))
	errs.add(err)
	return errs.err()
}

// clusterVariable matches the variables of kubectl, client-go, Helm, Terraform and Ansible that say where to connect.
var clusterVariable = regexp.MustCompile(`^(KUBECONFIG|KUBERC|KUBE_?CONTEXT|KUBERNETES_(MASTER|SERVICE_\w+)|POD_NAMESPACE|` +
	`HELM_(KUBE\w+|NAMESPACE|DRIVER\w*)|KUBE_(CONFIG\w*|CTX\w*|HOST|TOKEN)|K8S_AUTH_\w+)$`)

// PicksCluster reports whether an environment variable could send a command to another cluster or namespace.
func PicksCluster(name string) bool { return clusterVariable.MatchString(name) }

// Filled returns a copy of the command in which each "{key}" is replaced. A shell's "${key}" stays.
func (c *Command) Filled(key, value string) *Command {
	if c == nil {
		return nil
	}
	placeholder := "{" + key + "}"
	replacer := strings.NewReplacer("$"+placeholder, "$"+placeholder, placeholder, value)
	filled := *c
	filled.Args = lists.Map(c.Args, replacer.Replace)
	filled.Env = maps.Clone(c.Env)
	for name, text := range c.Env {
		filled.Env[name] = replacer.Replace(text)
	}
	return &filled
}

// Program returns the path of the program, or its bare name if it is to be found on PATH.
// A relative path is looked for in the working folder, and then beside the file that names it.
func (c *Command) Program() string {
	program := c.Args[0]
	if filepath.IsAbs(program) || !strings.Contains(program, "/") {
		return program
	}
	if path := filepath.Join(c.Dir, program); exists(path) {
		return path
	}
	return filepath.Join(c.Base, program)
}

// files lists the program if it is given by its path, and the files and folders that the arguments name by relative paths.
func (c *Command) files() (paths []string) {
	if c == nil {
		return nil
	}
	if program := c.Program(); filepath.IsAbs(program) && exists(program) {
		paths = append(paths, program)
	}
	for _, word := range c.Args[1:] {
		if flag, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(flag, "-") {
			word = value
		}
		// The working folder and those above it hold far more than the command's inputs.
		isAncestor := strings.Trim(word, "./") == ""
		if path := filepath.Join(c.Dir, word); !filepath.IsAbs(word) && !isAncestor && exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (c *Commands) shortForm(node *yaml.Node) any {
	if node.Kind != yaml.MappingNode || valueOf(node, "command") != nil {
		return &c.Install
	}
	return nil
}

// at returns the commands of one version of the add-on.
func (c *Commands) at(version string) *Commands {
	filled := *c
	for _, command := range []**Command{&filled.Install, &filled.Upgrade, &filled.Uninstall} {
		*command = (*command).Filled("version", fill(version)("{version}")).Filled("semver", fill(version)("{semver}"))
	}
	return &filled
}

// takesVersion reports whether the add-on's version changes what is installed.
func (c *Commands) takesVersion() bool {
	if c == nil {
		return false
	}
	filled := c.at("1").Install
	return !slices.Equal(filled.Args, c.Install.Args) || !maps.Equal(filled.Env, c.Install.Env)
}

// sources lists the local files that the commands name.
func (c *Commands) sources() []Source {
	paths := slices.Concat(c.Install.files(), c.Upgrade.files(), c.Uninstall.files())
	return lists.Map(lists.Unique(paths), func(path string) Source { return Source{Path: path} })
}
