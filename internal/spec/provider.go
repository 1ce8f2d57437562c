package spec

import (
	"strings"
	"sync"

	"github.com/seatrial/seatrial/addons"
)

var providers = sync.OnceValue(func() (groups map[string]string) {
	if err := (file{position{origin: "built-in providers"}, addons.Providers}).decode(&groups); err != nil {
		panic(err)
	}
	return groups
})

// Provider returns the project that provides the CRDs of a well-known API group, or "".
func Provider(apiGroup string) (project string) {
	for group := apiGroup; group != "" && project == ""; _, group, _ = strings.Cut(group, ".") {
		project = providers()[group]
	}
	return project
}

// BuiltinCRDs maps the built-in definitions that hold only CRDs to their kinds, each as GROUP/VERSION/KIND.
var BuiltinCRDs = sync.OnceValue(func() (kinds map[string][]string) {
	if err := (file{position{origin: "built-in CRDs"}, addons.CRDs}).decode(&kinds); err != nil {
		panic(err)
	}
	return kinds
})
