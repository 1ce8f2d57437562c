package spec

import (
	"embed"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/addons"
)

// builtin decodes a file that is compiled in. That cannot fail.
func builtin[T any](origin string, data []byte) (content T) {
	if err := (file{position{origin: "built-in " + origin}, data}).decode(&content); err != nil {
		panic(err)
	}
	return content
}

// embedded decodes the files of a folder that is compiled in, by their names.
func embedded[T any](files embed.FS, dir string) map[name]*T {
	all := map[name]*T{}
	entries, _ := files.ReadDir(".") // What is compiled in can be read.
	for _, entry := range entries {
		data, _ := files.ReadFile(entry.Name())
		all[name(nameOf(entry.Name()))] = builtin[*T](dir+"/"+entry.Name(), data)
	}
	return all
}

var (
	builtinAddons = sync.OnceValue(func() map[name]*addon { return embedded[addon](addons.Files, "addons") })
	providers     = sync.OnceValue(func() map[string]string { return builtin[map[string]string]("providers", addons.Providers) })
)

// BuiltinAddons lists the names of the built-in definitions.
func BuiltinAddons() []string { return namesOf(builtinAddons()) }

// Provider returns the project that provides the CRDs of a well-known API group, or "".
func Provider(apiGroup string) (project string) {
	for group := apiGroup; group != "" && project == ""; _, group, _ = strings.Cut(group, ".") {
		project = providers()[group]
	}
	return project
}

// BuiltinCRDs maps the built-in definitions that hold only CRDs to their kinds, each as GROUP/VERSION/KIND.
var BuiltinCRDs = sync.OnceValue(func() map[string][]string { return builtin[map[string][]string]("CRDs", addons.CRDs) })
