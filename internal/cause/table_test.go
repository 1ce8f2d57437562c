package cause

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEachConstantHasOneRow(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "cause.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var constants []string
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok {
			constants = append(constants, strings.Trim(literal.Value, `"`))
		}
	}
	if diff := cmp.Diff(constants, IDs()); diff != "" {
		t.Errorf("(-constants +rows):\n%s", diff)
	}
}

func TestRanksAreDistinct(t *testing.T) {
	holders := map[int]string{0: "a row that was not filled in", Rank("no-such-cause"): "an unknown cause"}
	for _, id := range IDs() {
		if other, taken := holders[Rank(id)]; taken {
			t.Errorf("%s has the rank of %s", id, other)
		}
		holders[Rank(id)] = id
		if Rank(id) > Rank("no-such-cause") {
			t.Errorf("an unknown cause ranks before %s", id)
		}
	}
}
