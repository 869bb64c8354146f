package client

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// removalMethod matches the name of any call to Juju that removes something or scales it.
var removalMethod = regexp.MustCompile(`^"(Destroy|ForceDestroy|Remove|Scale|Detach|Delete)[A-Z]\w*"$|^"Remove"$`)

// withoutCascade are the removals that Juju refuses while anything in a model depends on their object.
var withoutCascade = []string{`"RemoveUser"`, `"RemoveClouds"`, `"RemovePool"`, `"RemoveSpace"`, `"DeleteKeys"`}

// The client calls a facade's method by its name, so a removal outside gate.go would have to spell that
// name, make a permit of its own, or use one of Juju's wrappers.
func TestGate_isTheOnlyWayToRemove(t *testing.T) {
	const gate = "../client/gate.go"
	var gated []string
	files := token.NewFileSet()
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			found := gateOnly(node)
			if found != "" && filepath.ToSlash(path) == gate {
				gated = append(gated, found)
			} else if found != "" {
				t.Errorf("%s has %s, which belongs in gate.go", files.Position(node.Pos()), found)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		`"DestroyApplication"`, `"DestroyConsumedApplications"`, `"DestroyMachineWithParams"`, `"DestroyModels"`, `"DestroyOffers"`,
		`"DestroyRelation"`, `"DestroyUnit"`, `"Remove"`, `"RemoveSecretBackends"`, `"RemoveSecrets"`, `"ScaleApplications"`,
		"a new permit",
	}
	if got := slices.Compact(slices.Sorted(slices.Values(gated))); !slices.Equal(got, want) {
		t.Errorf("gate.go has %v, want %v", got, want)
	}
}

// gateOnly describes a node that only gate.go may have, or returns "".
func gateOnly(node ast.Node) string {
	switch node := node.(type) {
	case *ast.BasicLit:
		isWrapper := strings.HasPrefix(node.Value, `"github.com/juju/juju/api/client/`)
		if isWrapper || removalMethod.MatchString(node.Value) && !slices.Contains(withoutCascade, node.Value) {
			return node.Value
		}
	case *ast.CompositeLit:
		if name, ok := node.Type.(*ast.Ident); ok && name.Name == "permit" {
			return "a new permit"
		}
	}
	return ""
}
