package install

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/manifest"
	"github.com/seatrial/seatrial/internal/redact"
	"github.com/seatrial/seatrial/internal/rescue"
)

// notFetched matches kustomize's errors for a remote resource that did not come, which is not the add-on's defect.
var notFetched = regexp.MustCompile(`Get "https?://|timeout running '|no 'git' program|` +
	`git fetch .*(?s:.*)(?:unable to access|Could not read from remote)|status code (?:429|5\d\d)`)

// build returns when kustomize does or ctx ends. Kustomize takes no context, and minutes for thousands of objects.
func (p *Package) build(ctx context.Context) error {
	p.Batches, p.broken = rescue.Interruptible(ctx, func() ([][]File, error) { return kustomize(p.Sources[0].Path, p.Offline) })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(p.broken, errOffline) || p.broken != nil && notFetched.MatchString(p.broken.Error()) {
		return p.broken
	}
	if p.broken == nil {
		// The output covers the bases too, which may lie outside the folder or be remote.
		p.Sources[0].Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(p.Batches[0][0].Text)))
	}
	return nil
}

// kustomizing guards the OpenAPI schema, which kustomize keeps in global variables.
var kustomizing sync.Mutex

// kustomize builds a kustomization as `kubectl apply -k` would.
func kustomize(path string, offline bool) ([][]File, error) {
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
	return [][]File{{{Name: "the output of " + manifest.ShortPath(path), Text: string(text)}}}, err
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
	if err := manifest.CheckLimits(path); err != nil {
		return nil, err
	}
	data, err := b.FileSystem.ReadFile(path)
	if !b.offline {
		return data, err
	}
	for _, text := range manifest.Split(string(data)) {
		if address := remoteInput(text, slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))); address != "" {
			b.remote = fmt.Errorf("%s names %s, %w", manifest.ShortPath(path), redact.URLs(address), errOffline)
			return nil, b.remote
		}
	}
	return data, err
}

var (
	errOffline = errors.New("which --offline keeps kustomize from fetching: run with a network, or name a local copy")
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
	for _, field := range fields(&unstructured.Unstructured{Object: content}, inputPath) {
		if remoteAddress.MatchString(field.Value) {
			return field.Value
		}
		for _, inline := range manifest.Split(field.Value) {
			if address := remoteInput(inline, false); address != "" {
				return address
			}
		}
	}
	return ""
}
