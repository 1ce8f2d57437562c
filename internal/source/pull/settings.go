package pull

import (
	"cmp"
	"encoding/json"
	"net/netip"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// settings are what the engine has been told about registries.
type settings struct {
	registries map[string]registry // by the prefix of the images that each is for
	insecure   map[string]bool     // the hosts that may use plain HTTP or any certificate
	networks   []netip.Prefix      // whose hosts may, too
}

// A registry is an entry of podman's registries.conf. Docker's settings are put into the same form.
type registry struct {
	Location           string
	Insecure           bool
	Mirrors            []mirror
	MirrorByDigestOnly bool
}

type mirror struct {
	Location       string
	Insecure       bool
	PullFromMirror string // "digest-only", "tag-only", or else for all
}

// parseSettings reads the JSON of `docker info` or `podman info`. What cannot be read sets nothing.
func parseSettings(text []byte) settings {
	var info struct {
		Registries     map[string]registry // podman's, whose entry "search" is a list and is skipped
		RegistryConfig struct {            // Docker's
			Mirrors               []string
			IndexConfigs          map[string]struct{ Secure bool }
			InsecureRegistryCIDRs []netip.Prefix
		}
	}
	_ = json.Unmarshal(text, &info)
	docker := info.RegistryConfig
	s := settings{registries: map[string]registry{}, insecure: map[string]bool{}, networks: docker.InsecureRegistryCIDRs}
	for host, config := range docker.IndexConfigs {
		s.insecure[host] = !config.Secure
	}
	var hub registry
	for _, address := range docker.Mirrors {
		scheme, location, _ := strings.Cut(strings.TrimRight(address, "/"), "://")
		hub.Mirrors = append(hub.Mirrors, mirror{Location: location, Insecure: scheme == "http"})
	}
	s.add("docker.io", hub)
	for prefix, r := range info.Registries {
		s.add(prefix, r)
	}
	return s
}

func (s settings) add(prefix string, r registry) {
	r.Location = cmp.Or(r.Location, prefix)
	s.registries[prefix] = r
	for _, m := range append([]mirror{{Location: r.Location, Insecure: r.Insecure}}, r.Mirrors...) {
		if host, _, _ := strings.Cut(m.Location, "/"); m.Insecure {
			s.insecure[host] = true
		}
	}
}

// locate spells ref as each of its mirrors has it, and as its registry does. The longest prefix that is set counts.
func (s settings) locate(ref name.Reference) (mirrors []string, origin string) {
	full := ref.Name()
	if ref.Context().RegistryStr() == name.DefaultRegistry {
		full = "docker.io" + strings.TrimPrefix(full, name.DefaultRegistry)
	}
	_, pinned := ref.(name.Digest)
	repo := full[:len(full)-len(ref.Identifier())-1]
	for end := len(repo); end > 0; end = strings.LastIndex(repo[:end], "/") {
		r, ok := s.registries[repo[:end]]
		if !ok {
			continue
		}
		for _, m := range r.Mirrors {
			needsDigest := r.MirrorByDigestOnly || m.PullFromMirror == "digest-only"
			needsTag := m.PullFromMirror == "tag-only"
			if pinned && !needsTag || !pinned && !needsDigest {
				mirrors = append(mirrors, m.Location+full[end:])
			}
		}
		return mirrors, r.Location + full[end:]
	}
	return nil, full
}
