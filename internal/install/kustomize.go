package install

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// notFetched matches kustomize's errors for a remote resource that did not come, which is not the add-on's defect.
var notFetched = regexp.MustCompile(`Get "https?://|timeout running '|no 'git' program|` +
	`git fetch .*(?s:.*)(?:unable to access|Could not read from remote)|status code (?:429|5\d\d)`)

// build returns when kustomize does or ctx ends. Kustomize takes no context, and minutes for thousands of objects.
func (p *Package) build(ctx context.Context) error {
	p.Batches, p.broken = interruptible(ctx, func() ([][]File, error) { return kustomize(p.Sources[0].Path) })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if p.broken != nil && notFetched.MatchString(p.broken.Error()) {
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
func kustomize(path string) ([][]File, error) {
	kustomizing.Lock()
	defer kustomizing.Unlock()
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy
	resources, err := krusty.MakeKustomizer(options).Run(bounded{filesys.MakeFsOnDisk()}, path)
	if err != nil {
		return nil, fmt.Errorf("kustomize: %w", err)
	}
	text, err := resources.AsYaml()
	return [][]File{{{"the output of " + short(path), string(text)}}}, err
}

// A bounded file system holds kustomize, which has no limits of its own, to those of a manifest.
type bounded struct{ filesys.FileSystem }

func (b bounded) ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxManifestSize {
		return nil, fmt.Errorf("%s: %w", short(path), errTooLarge)
	}
	data, err := b.FileSystem.ReadFile(path)
	for _, text := range separator.Split(string(data), -1) {
		if outlineOf(text).aliased > maxAliased {
			return nil, fmt.Errorf("%s: a document %s", short(path), tooAliased)
		}
	}
	return data, err
}
