package spec

import (
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/versions"
)

var update = flag.Bool("update", false, "write the schemas anew")

type schema = jsonschema.Schema

func TestSchemasAreCurrent(t *testing.T) {
	comments := docComments(t)
	for kind, root := range map[string]any{"matrix": &matrix{}, "addon": &addon{}, "scenario": &Scenario{}} {
		reflector := jsonschema.Reflector{
			FieldNameTag: "yaml", RequiredFromJSONSchemaTags: true, Anonymous: true, Mapper: leafSchema,
			LookupComment: func(t reflect.Type, field string) string { return comments[t.Name()+"."+field] },
		}
		s := reflector.Reflect(root)
		s.Title = "Seatrial " + kind + " file"
		for name, definition := range s.Definitions {
			s.Definitions[name] = withShortForms(name, definition)
		}
		text, err := json.MarshalIndent(s, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		path, want := "../../schemas/"+kind+".json", string(text)+"\n"
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s is stale (%v): run go test ./internal/spec -run Schemas -update", path, err)
		}
	}
}

func anyOf(types ...string) *schema {
	s := &schema{}
	for _, name := range types {
		s.AnyOf = append(s.AnyOf, &schema{Type: name})
	}
	return s
}

func enum[T ~string](valid []T) *schema {
	s := &schema{Type: "string"}
	for _, value := range valid {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}

// oneOrMore describes a list that may be written as its only item.
func oneOrMore(item *schema) []*schema { return []*schema{item, {Type: "array", Items: item}} }

var wordsSchema = &schema{Type: "array", Items: anyOf("string", "number", "boolean")}

func leafSchema(t reflect.Type) *schema {
	return map[reflect.Type]*schema{
		reflect.TypeFor[word]():           {Type: "string"},
		reflect.TypeFor[Condition]():      {Type: "string"},
		reflect.TypeFor[constraint]():     anyOf("string", "number"),
		reflect.TypeFor[time.Duration]():  {Type: "string", Pattern: `^([0-9.]+(ns|us|ms|s|m|h))+$`},
		reflect.TypeFor[versions.Set]():   {AnyOf: oneOrMore(anyOf("string", "number"))},
		reflect.TypeFor[map[string]any](): anyOf("object", "null"),
		reflect.TypeFor[Object]():         {Type: "object", Required: []string{"apiVersion", "kind"}},
		reflect.TypeFor[Via]():            enum(allVias),
		reflect.TypeFor[installer]():      enum(allInstallers),
		reflect.TypeFor[installerName]():  enum(allInstallerNames),
		reflect.TypeFor[commandLine]():    {AnyOf: []*schema{{Type: "string"}, wordsSchema}},
		reflect.TypeFor[Need]():           enum(allNeeds),
		reflect.TypeFor[Fault]():          enum(allFaults),
		reflect.TypeFor[Check]():          enum(allChecks),
	}[t]
}

// withShortForms widens the schema of a struct to all that the decoder takes for it.
func withShortForms(name string, s *schema) *schema {
	s.PatternProperties = map[string]*schema{"^x-": jsonschema.TrueSchema}
	for key, property := range s.Properties.FromOldest() {
		switch {
		case key == "cause":
			property.Enum = enum(cause.IDs()).Enum
		case key == "causes":
			property.Items = enum(cause.IDs())
		case key == "env":
			property.AdditionalProperties = anyOf("string", "number", "boolean")
		case key == "runtimeConfig":
			property.AdditionalProperties = anyOf("string", "boolean")
		case slices.Contains([]string{"version", "ref"}, key) && property.Type == "string":
			property.Type, property.AnyOf = "", anyOf("string", "number").AnyOf
		}
		if property.Type == "array" {
			property.Type, property.Items, property.AnyOf = "", nil, oneOrMore(property.Items)
		}
	}
	text, null := &schema{Type: "string"}, &schema{Type: "null"}
	objects := &schema{Type: "array", Items: leafSchema(reflect.TypeFor[Object]())}
	short := map[string][]*schema{
		"source": {text}, "Source": {text}, "requirement": {text},
		"upgradeFrom": {anyOf("string", "number", "null"), {Ref: "#/$defs/source"}},
		"smoke":       {text, objects, null}, "Manifest": {text, objects},
		"Step":    {enum([]string{"install", "upgrade", "rollback", "uninstall", "test"})},
		"Command": {text, wordsSchema}, "Commands": {{Ref: "#/$defs/Command"}}, "Test": {null},
		"Expect":  oneOrMore(enum(allChecks)),
		"variant": {null}, "profile": {null}, "Shape": {null}, "Install": {null}, "Upgrade": {null}, "Rollback": {null}, "Uninstall": {null},
	}[name]
	if short == nil {
		return s
	}
	return &schema{AnyOf: append([]*schema{s}, short...)}
}

// docComments returns the comments of this package's struct fields, by "type.field".
// The schema library's own reader leaves out unexported types.
func docComments(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	comments := map[string]string{}
	for _, path := range paths {
		parsed, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		var owner string
		for node := range ast.Preorder(parsed) {
			switch node := node.(type) {
			case *ast.TypeSpec:
				owner = node.Name.Name
			case *ast.Field:
				if node.Tag != nil && len(node.Names) > 0 {
					comments[owner+"."+node.Names[0].Name] = strings.Join(strings.Fields(node.Doc.Text()), " ")
				}
			}
		}
	}
	return comments
}
