package client

import (
	"testing"

	"github.com/juju/juju/rpc/params"
)

func TestTypeOfSummary(t *testing.T) {
	for _, c := range []struct{ given, cloud, want string }{
		{"caas", "", "caas"}, {"iaas", "lxd", "iaas"}, {"", "kubernetes", "caas"}, {"", "lxd", "iaas"},
	} {
		if got := typeOfSummary(&params.ModelSummary{Type: c.given, ProviderType: c.cloud}); got != c.want {
			t.Errorf("type %q on a cloud of type %q: got %q, want %q", c.given, c.cloud, got, c.want)
		}
	}
}
