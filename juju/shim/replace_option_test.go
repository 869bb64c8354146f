package shim

import (
	"slices"
	"testing"
)

func TestTypesNamedByReplace(t *testing.T) {
	for arguments, want := range map[string][]string{
		"terraform apply -target=a_b.c":                              nil,
		"terraform apply -replace=a_b.c --replace d_e.f[0]":          {"a_b", "d_e"},
		`plan -replace=module.x["a.b c"].module.y.a_b.c -out=a.plan`: {"a_b"},
		`-replace='a_b.c["k"]'`:                                      {"a_b"},
	} {
		if got := typesNamedByReplace(arguments); !slices.Equal(got, want) {
			t.Errorf("%s names %q, want %q", arguments, got, want)
		}
	}
}
