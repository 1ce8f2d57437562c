package internal_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"testing"
)

// writer is the only file that may choose a verdict or a severity. Any other may only copy one.
const writer = "diagnose/decide.go"

// Only diagnose.Decide gives verdicts and severities, and only the judge says that a finding is a mere warning.
func TestOnlyDecideGivesVerdictsAndSeverities(t *testing.T) {
	eachFile(t, func(pkg, path string) {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		usesJudge := pkg != "diagnose" && slices.ContainsFunc(file.Imports, func(i *ast.ImportSpec) bool { return i.Path.Value == `"`+own+`diagnose"` })
		for _, set := range fieldsSet(file) {
			decides := (set.name == "Verdict" || set.name == "Severity") && !set.copies()
			if decides && path != writer || set.name == "Warning" && usesJudge {
				t.Errorf("%s sets %s", files.Position(set.value.Pos()), set.name)
			}
		}
	})
}

type fieldSet struct {
	name  string
	value ast.Expr
}

// copies reports whether the value is a field of the same name, perhaps converted.
func (s fieldSet) copies() bool {
	value := s.value
	if conversion, ok := value.(*ast.CallExpr); ok && len(conversion.Args) == 1 {
		value = conversion.Args[0]
	}
	field, ok := value.(*ast.SelectorExpr)
	return ok && field.Sel.Name == s.name
}

// fieldsSet lists the fields that a file assigns, or gives a value in a literal.
func fieldsSet(file *ast.File) (sets []fieldSet) {
	for node := range ast.Preorder(file) {
		switch n := node.(type) {
		case *ast.AssignStmt:
			for i, left := range n.Lhs {
				if field, ok := left.(*ast.SelectorExpr); ok {
					sets = append(sets, fieldSet{field.Sel.Name, n.Rhs[min(i, len(n.Rhs)-1)]})
				}
			}
		case *ast.KeyValueExpr:
			if key, ok := n.Key.(*ast.Ident); ok {
				sets = append(sets, fieldSet{key.Name, n.Value})
			}
		}
	}
	return sets
}
