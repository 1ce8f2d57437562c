package report

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// jsonFields lists the fields of t as the manual does, with ? after one that may be left out.
func jsonFields(t reflect.Type, found map[string][]string) (names []string) {
	for field := range t.Fields() {
		inner := field.Type
		for inner.Kind() == reflect.Slice || inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if field.Anonymous {
			for _, name := range jsonFields(inner, found) {
				if field.Type.Kind() == reflect.Pointer && !strings.HasSuffix(name, "?") {
					name += "?"
				}
				names = append(names, name)
			}
			continue
		}
		if !field.IsExported() {
			continue
		}
		name, _, optional := strings.Cut(field.Tag.Get("json"), ",omit")
		if name = "`" + name + "`"; optional {
			name += "?"
		}
		names = append(names, name)
		kind := strings.ToLower(inner.Name())
		if _, seen := found[kind]; !seen && inner.Kind() == reflect.Struct && inner.PkgPath() == t.PkgPath() {
			found[kind] = nil
			found[kind] = jsonFields(inner, found)
		}
	}
	slices.Sort(names)
	return names
}

func TestManualHasExactlyTheFields(t *testing.T) {
	manual, err := os.ReadFile("../../docs/reports.md")
	if err != nil {
		t.Fatal(err)
	}
	want, got := map[string][]string{}, map[string][]string{}
	want["report"] = jsonFields(reflect.TypeFor[document](), want)
	firstColumn, name := regexp.MustCompile(`(?m)^\|[^|]*`), regexp.MustCompile("`\\w+`\\??")
	for _, table := range regexp.MustCompile(`\| field of (?:an?|the) (\w+) .*\n((?:\|.*\n)+)`).FindAllStringSubmatch(string(manual), -1) {
		got[table[1]] = name.FindAllString(strings.Join(firstColumn.FindAllString(table[2], -1), ""), -1)
		slices.Sort(got[table[1]])
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-types +manual):\n%s", diff)
	}
	for _, file := range files {
		if !strings.Contains(string(manual), "| `"+file.name+"` |") {
			t.Errorf("the manual lacks %s", file.name)
		}
	}
}
