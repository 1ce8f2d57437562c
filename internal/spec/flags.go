package spec

import (
	"strings"

	"github.com/seatrial/seatrial/internal/versions"
)

// flags is a Selection, parsed.
type flags struct {
	block
	shard shard
	// top is the uppermost layer of each add-on under test: the images and the namespace.
	top         variant
	upgradeFrom *upgradeFrom
	installers  []installerPair
	values      map[string]any
	set         []string
}

func (s Selection) parse() (f flags, err error) {
	var errs problems
	f.Addons = flagWords("--addon", s.Addons)
	f.Scenarios = flagWords("--scenario", s.Scenarios)
	f.set = s.Set
	if s.Kubernetes != "" {
		if f.Kubernetes, err = versions.ParseAny(s.Kubernetes); err != nil {
			errs.add(position{origin: "--k8s"}.errorf("%w", err))
		}
	}
	f.shard, err = parseShard(s.Shard)
	errs.add(err)
	f.top.Images, err = parseImages(flagWords("--image", s.Images))
	errs.add(err)
	f.installers, err = parseInstallers(s.Installers)
	errs.add(err)
	f.top.Namespace = s.Namespace
	errs.add(checkNames(position{origin: "--namespace"}, "", s.Namespace))
	if s.UpgradeFrom != "" {
		f.upgradeFrom = &upgradeFrom{position: position{origin: "--upgrade-from"}, text: s.UpgradeFrom}
	}
	for _, path := range flagWords("--values", s.Values) {
		values, err := readValues(path)
		errs.add(err)
		f.values = MergeValues(f.values, values)
	}
	for i, set := range flagWords("--set", s.Set) {
		if key, _, ok := strings.Cut(set.text, "="); !ok || key == "" {
			errs.add(set.errorf("argument %d is not KEY=VALUE", i+1)) // It may be a secret, so it is not quoted.
		}
	}
	return f, errs.err()
}
