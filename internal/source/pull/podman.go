package pull

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/docker/cli/cli/config"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// podmanLogins reads what podman login has stored. The default keychain does so only where Docker has no config.json:
// see https://github.com/google/go-containerregistry/blob/v0.22.1/pkg/authn/keychain.go.
type podmanLogins struct{}

func (podmanLogins) Resolve(target authn.Resource) (authn.Authenticator, error) {
	folder := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), os.Getenv("XDG_CONFIG_HOME"), os.ExpandEnv("$HOME/.config"))
	path := cmp.Or(os.Getenv("REGISTRY_AUTH_FILE"), filepath.Join(folder, "containers", "auth.json"))
	text, _ := os.ReadFile(path) // most users have none, and an empty one has no login
	file, err := config.LoadFromReader(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	registry := target.RegistryStr()
	if registry == name.DefaultRegistry {
		registry = "docker.io"
	}
	login := file.AuthConfigs[registry]
	if login.Password == "" {
		return authn.Anonymous, nil
	}
	return &authn.Basic{Username: login.Username, Password: login.Password}, nil
}
