package client

import (
	"strings"
	"testing"
)

func TestUnitNumbers(t *testing.T) {
	for _, test := range []struct {
		modelType, units string
		scale            int
		want             string
	}{
		{"iaas", "db/3 db/10", 0, "3 10"},
		{"caas", "", 2, "0 1"},
		{"caas", "db/2", 3, "2 0 1"},
		{"caas", "db/0 db/1 db/2", 1, "0"},
		{"caas", "db/0", 0, ""},
	} {
		var units []Unit
		for name := range strings.FieldsSeq(test.units) {
			units = append(units, Unit{Name: name})
		}
		if got := strings.Join(ModelIdentity{Type: test.modelType}.UnitNumbers(units, test.scale), " "); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
