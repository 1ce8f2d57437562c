package spec

import (
	"slices"
	"strings"

	"reflect"
)

// Actions lists the keys that give a step its action: those of all fields of Step but the switches.
func Actions() []string {
	var keys []string
	for field := range reflect.TypeFor[Step]().Fields() {
		if field.Type.Kind() != reflect.Bool {
			keys = append(keys, actionKey(field))
		}
	}
	return keys
}

// Action returns the key of the step's one action, such as "install" or "expect".
func (s Step) Action() string {
	for field, value := range reflect.ValueOf(s).Fields() {
		if field.Type.Kind() != reflect.Bool && !value.IsZero() {
			return actionKey(field)
		}
	}
	return ""
}

func actionKey(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
	return key
}

// Checks lists the built-in checks, without the one that stands for others.
func Checks() []Check {
	return slices.DeleteFunc(slices.Clone(allChecks), func(c Check) bool { return c == CheckInstalled })
}

// InstalledChecks lists the checks that CheckInstalled stands for.
func InstalledChecks() []Check { return slices.Clone(installedChecks) }
