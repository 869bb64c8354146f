package lifecycle

import (
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/juju/client"
)

func TestAllowedLoss(t *testing.T) {
	prod := client.ModelIdentity{UUID: "5e1f", Name: "prod", Owner: "admin"}
	for variable, want := range map[string][]string{
		"":                           nil,
		"false":                      nil,
		"true":                       {"db", "web", "0/lxd/1"},
		"prod/*":                     {"db", "web", "0/lxd/1"},
		" prod/db , test/web":        {"db"},
		"admin/prod/web,bob/prod/db": {"web"},
		"5e1f/0/lxd/1,prod/1,prod/d": {"0/lxd/1"},
	} {
		t.Setenv(allowDataLossVariable, variable)
		allowed, err := ReadAllowedLoss(nil)
		got := slices.DeleteFunc([]string{"db", "web", "0/lxd/1"}, func(name string) bool { return !allowed.covers(prod, name) })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q allows %q with the error %v, want %q", variable, got, err, want)
		}
	}
	for _, variable := range []string{"db", "prod/", "/db", "*/db", "prod/db,web"} {
		t.Setenv(allowDataLossVariable, variable)
		if _, err := ReadAllowedLoss(nil); err == nil || !strings.Contains(err.Error(), allowDataLossVariable) {
			t.Errorf("%q gives the error %v, want one that names the variable", variable, err)
		}
	}
}
