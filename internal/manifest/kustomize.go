package manifest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/lists"
)

// A RemoteError is about a kustomization that names something to download, where nothing may be.
type RemoteError struct {
	File string
	// Address may hold credentials, so the message leaves it out.
	Address string
}

func (e *RemoteError) Error() string { return e.File + " names something remote: name a local copy" }

// IsKustomization reports whether a path is a kustomization's file or its folder.
func IsKustomization(path string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		_, err := os.Stat(filepath.Join(path, name))
		return err == nil || filepath.Base(path) == name
	})
}

// Load reads a file or a folder, and builds it if it is a kustomization. It downloads nothing.
func Load(path string) ([]File, error) {
	if IsKustomization(path) {
		return Kustomize(path, true)
	}
	return Read(path, "")
}

// kustomizing guards the OpenAPI schema, which kustomize keeps in global variables.
var kustomizing sync.Mutex

// Kustomize builds a kustomization as `kubectl apply -k` would.
func Kustomize(path string, offline bool) ([]File, error) {
	kustomizing.Lock()
	defer kustomizing.Unlock()
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy
	files := &bounded{FileSystem: filesys.MakeFsOnDisk(), offline: offline}
	resources, err := krusty.MakeKustomizer(options).Run(files, path)
	if err = cmp.Or(files.remote, err); err != nil {
		return nil, fmt.Errorf("kustomize: %w", err)
	}
	text, err := resources.AsYaml()
	return []File{{Name: "the output of " + ShortPath(path), Text: string(text)}}, err
}

// A bounded file system holds kustomize, which has no limits of its own, to those of a manifest.
// Kustomize downloads with clients of its own, so offline it is not given a file that names something remote.
type bounded struct {
	filesys.FileSystem
	offline bool
	// remote says which file was withheld. Kustomize takes that error for a file that is not there.
	remote error
}

func (b *bounded) ReadFile(path string) ([]byte, error) {
	if err := CheckLimits(path); err != nil {
		return nil, err
	}
	data, err := b.FileSystem.ReadFile(path)
	if !b.offline {
		return data, err
	}
	for _, text := range Split(string(data)) {
		if address := remoteInput(text, IsKustomization(path)); address != "" {
			b.remote = &RemoteError{File: ShortPath(path), Address: address}
			return nil, b.remote
		}
	}
	return data, err
}

var (
	// inputPath matches the fields in which a kustomization, or the configuration of a built-in plugin, names what to load.
	inputPath = regexp.MustCompile(`(?i)\.(?:resources|bases|components|crds|configurations|generators|transformers|validators|` +
		`patchesStrategicMerge|paths|files|envs)\[\d+\]$|^(?:\.\w+(?:\[\d+\])?)?\.(?:path|env|targetFilePath)$`)
	// remoteAddress follows https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.2/api/internal/git/repospec.go.
	// A generator's file may have a key before it.
	remoteAddress = regexp.MustCompile(`(?i)^(?:[\w.-]+=)?(?:git::)?(?:(?:https?|ssh)://|[a-z][a-z0-9-]*@[^/:]+[/:]|github\.com[/:])`)
)

// remoteInput returns an address that kustomize would fetch for a document, if there is one.
func remoteInput(text string, isKustomization bool) string {
	var content map[string]any
	if !isKustomization && !strings.Contains(text, konfig.BuiltinPluginApiVersion) || yaml.Unmarshal([]byte(text), &content) != nil {
		return ""
	}
	if !isKustomization && content["apiVersion"] != konfig.BuiltinPluginApiVersion {
		return ""
	}
	for _, input := range inputs(content) {
		if remoteAddress.MatchString(input) {
			return input
		}
		for _, inline := range Split(input) {
			if address := remoteInput(inline, false); address != "" {
				return address
			}
		}
	}
	return ""
}

// inputs lists the texts in a document that name something to load.
func inputs(content map[string]any) (found []string) {
	for path, leaf := range Leaves(content) {
		if text, ok := leaf.(string); ok && inputPath.MatchString(path) {
			found = append(found, text)
		}
	}
	return lists.Sorted(found)
}
