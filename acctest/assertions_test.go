package acctest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
)

// A failed comparison with true or false shows neither what was expected nor what was found.
func TestAssertions_compareValuesNotBooleans(t *testing.T) {
	paths, err := filepath.Glob("*_test.go")
	if err != nil {
		t.Fatal(err)
	}
	positions := token.NewFileSet()
	for _, path := range harness.NotEmpty(t, paths) {
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok || !strings.HasPrefix(types.ExprString(call.Fun), "harness.Equal") {
				continue
			}
			if want := call.Args[len(call.Args)-1]; isBoolean(want) {
				t.Errorf("%s: compare the values themselves, use an Expect method of the harness, or say what is wrong with t.Errorf",
					positions.Position(want.Pos()))
			}
		}
	}
}

// isBoolean reports whether an expression is true, false, a negation, or a list with one of them in it.
// A field or a map's value has a name, which the difference shows.
func isBoolean(expression ast.Expr) bool {
	switch expression := expression.(type) {
	case *ast.Ident:
		return expression.Name == "true" || expression.Name == "false"
	case *ast.UnaryExpr:
		return expression.Op == token.NOT
	case *ast.CompositeLit:
		return slices.ContainsFunc(expression.Elts, isBoolean)
	}
	return false
}
