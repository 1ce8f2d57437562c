package cli

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// fieldLists describes the keys of a format by the doc comments of its structs. It reads their source, since most are private.
type fieldLists struct {
	tag     string
	structs map[string]*ast.StructType
	// queue has the structs that get a list, by "package.Name".
	queue []string
	// listed has the struct whose list shows the keys of an embedded struct.
	listed map[string]string
}

// titles name the structs whose name in Go would not do as a heading.
var titles = map[string]string{
	"report.document": "report", "report.Source": "installed source", "report.Requirement": "required cells", "spec.Key": "cell key",
	"spec.scopedException": "allow and known", "spec.Shape": "cluster", "spec.Source": "source", "spec.requirement": "prerequisite",
	"spec.block": "include", "spec.Commands": "installer commands", "spec.Manifest": "apply", "spec.Part": "plan",
}

func title(name string) string {
	_, bare, _ := strings.Cut(name, ".")
	return cmp.Or(titles[name], strings.ToLower(bare[:1])+bare[1:])
}

func link(text, name string) string {
	return fmt.Sprintf("[%s](#%s)", text, strings.ToLower(strings.ReplaceAll(title(name), " ", "-")))
}

func newFieldLists(t *testing.T, tag string, packages ...string) *fieldLists {
	t.Helper()
	lists := &fieldLists{tag: tag, structs: map[string]*ast.StructType{}, listed: map[string]string{}}
	for _, pkg := range packages {
		paths, _ := filepath.Glob("../" + pkg + "/*.go")
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				if declared, ok := node.(*ast.TypeSpec); ok {
					if body, ok := declared.Type.(*ast.StructType); ok {
						lists.structs[pkg+"."+declared.Name.Name] = body
					}
				}
			}
		}
	}
	return lists
}

// A key is a field with a tag.
type key struct{ field, name, mark, doc, holds string }

// structOf returns the struct that a field of owner holds, through any pointers, lists and maps.
func structOf(owner string, expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return structOf(owner, expr.X)
	case *ast.ArrayType:
		return structOf(owner, expr.Elt)
	case *ast.MapType:
		return structOf(owner, expr.Value)
	case *ast.SelectorExpr:
		return fmt.Sprint(expr.X) + "." + expr.Sel.Name
	}
	pkg, _, _ := strings.Cut(owner, ".")
	return pkg + "." + fmt.Sprint(expr)
}

// keys lists the keys of a struct. It leaves out those of the embedded structs that skip picks.
func (f *fieldLists) keys(name string, skip func(embedded string) bool) (keys []key) {
	if f.structs[name] == nil {
		return nil
	}
	for _, field := range f.structs[name].Fields.List {
		var tag reflect.StructTag
		if field.Tag != nil {
			tag = reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
		}
		spelled, options, _ := strings.Cut(tag.Get(f.tag), ",")
		holds := structOf(name, field.Type)
		switch {
		case spelled == "-":
		case spelled == "" && (len(field.Names) == 0 || options == "inline"):
			if !skip(holds) {
				keys = append(keys, f.keys(holds, skip)...)
			}
		case spelled != "":
			k := key{field: field.Names[0].Name, name: spelled, doc: field.Doc.Text() + field.Comment.Text(), holds: holds}
			if f.tag == "json" && options != "" {
				k.mark = "?"
			} else if strings.Contains(tag.Get("jsonschema"), "required") {
				k.mark = " (required)"
			}
			keys = append(keys, k)
		}
	}
	return keys
}

func (f *fieldLists) allKeys(name string) []key {
	return f.keys(name, func(string) bool { return false })
}

func (f *fieldLists) write(page *strings.Builder, roots ...string) {
	for _, root := range roots {
		f.queue = append(f.queue, root)
		for next := len(f.queue) - 1; next < len(f.queue); next++ {
			f.writeList(page, f.queue[next])
		}
	}
}

func (f *fieldLists) writeList(page *strings.Builder, name string) {
	var shared []string
	keys := f.keys(name, func(embedded string) bool {
		shown, seen := f.listed[embedded]
		if its := f.allKeys(embedded); seen && len(its) > 0 {
			shared = append(shared, fmt.Sprintf("`%s` to `%s` of %s", its[0].name, its[len(its)-1].name, link(title(shown), shown)))
		}
		f.listed[embedded] = cmp.Or(shown, name)
		return seen
	})
	f.listed[name] = cmp.Or(f.listed[name], name)
	fmt.Fprintf(page, "\n### %s\n", title(name))
	if len(shared) > 0 {
		fmt.Fprintf(page, "\nIt has the keys %s.\n", strings.Join(shared, ", and "))
	}
	if len(keys) > 0 {
		page.WriteString("\n")
	}
	for len(keys) > 0 {
		// One comment may cover the fields after it, and fields that need none share a line.
		size := 1
		for size < len(keys) && keys[size].doc == "" && joins(keys[0], keys[size]) {
			size++
		}
		f.writeLine(page, keys[:size], f.allKeys(name))
		keys = keys[size:]
	}
}

func joins(first, next key) bool {
	return first.doc == "" || slices.Contains(word.FindAllString(first.doc, -1), next.field)
}

var word = regexp.MustCompile(`\w+`)

// label spells a key, as a link if its value has keys of its own. Those then get a list too.
func (f *fieldLists) label(k key) string {
	if f.allKeys(k.holds) == nil {
		return "`" + k.name + "`" + k.mark
	}
	if !slices.ContainsFunc(f.queue, func(queued string) bool { return title(queued) == title(k.holds) }) {
		f.queue = append(f.queue, k.holds)
	}
	return link("`"+k.name+"`", k.holds) + k.mark
}

// writeLine writes the comment of some keys, with the names of the format in the place of Go's.
func (f *fieldLists) writeLine(page *strings.Builder, keys, siblings []key) {
	unnamed := slices.Clone(keys)
	text := word.ReplaceAllStringFunc(strings.Join(strings.Fields(keys[0].doc), " "), func(w string) string {
		named := func(k key) bool { return k.field == w }
		if i := slices.IndexFunc(unnamed, named); i >= 0 {
			label := f.label(unnamed[i])
			unnamed = slices.Delete(unnamed, i, i+1)
			return label
		}
		if i := slices.IndexFunc(siblings, named); i >= 0 && w != "Kubernetes" {
			return "`" + siblings[i].name + "`"
		}
		return w
	})
	var parts []string
	for _, k := range unnamed {
		parts = append(parts, f.label(k))
	}
	line := strings.Trim(strings.Join(parts, ", ")+": "+strings.ReplaceAll(text, "*", `\*`), ": ")
	page.WriteString("- " + line + "\n")
}
