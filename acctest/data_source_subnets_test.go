package acctest

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/juju/juju/api/client/spaces"
	"github.com/juju/juju/api/client/subnets"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

func TestDataSourceSubnets(t *testing.T) {
	tf := harness.New(t, harness.Subnets, harness.Persona(faultproxy.Juju4()))
	uuid := tf.Juju.AddModel(tf.Model)
	public := control.Subnets[1]
	tf.Must(spaces.NewAPI(tf.Juju.Conn(tf.Model)).CreateSpace("public", []string{public}, true))
	subnetsHCL := func(label, filters string) string {
		return fmt.Sprintf("\ndata \"juju_subnets\" %q {\n  model_uuid = %q\n  %s\n}\n", label, uuid, filters)
	}

	actual, err := subnets.NewAPI(tf.Juju.Conn(tf.Model)).ListSubnets(nil, "")
	tf.Must(err)
	zone := "north" // The sandbox's subnets have no zones, so Juju lists them for any zone.
	if zones := harness.NotEmpty(t, actual)[0].Zones; len(zones) > 0 {
		zone = zones[0]
	}

	tf.Apply(subnetsHCL("all", `space_name = ""`) + subnetsHCL("none", `space_name = "missing"`) +
		subnetsHCL("public", fmt.Sprintf("space_name = \"public\"\nzone_name = %q", zone)))

	tf.ExpectAttr("data.juju_subnets.all", "id", uuid+"::")
	tf.ExpectAttr("data.juju_subnets.all", "subnets.%", strconv.Itoa(len(actual)))
	for _, cidr := range control.Subnets {
		tf.ExpectAttr("data.juju_subnets.all", "subnets."+cidr+".cidr", cidr)
	}
	stored := tf.Attrs("data.juju_subnets.all")
	for _, subnet := range harness.NotEmpty(t, actual) {
		at := "subnets." + subnet.CIDR + "."
		harness.Equal(t, stored[at+"cidr"], subnet.CIDR)
		harness.Equal(t, "space-"+stored[at+"space_name"], subnet.SpaceTag)
		harness.Equal(t, stored[at+"provider_id"], subnet.ProviderId)
		harness.Equal(t, stored[at+"provider_network_id"], subnet.ProviderNetworkId)
	}

	tf.ExpectAttr("data.juju_subnets.public", "id", uuid+":public:"+zone)
	for path, want := range map[string]string{
		"%": "1", public + ".space_name": "public", public + ".life": "alive", public + ".vlan_tag": "0",
		public + ".provider_space_id": "",
	} {
		tf.ExpectAttr("data.juju_subnets.public", "subnets."+path, want)
	}
	tf.ExpectAttr("data.juju_subnets.none", "subnets.%", "0")

	tf.PlanFails(subnetsHCL("bad", `space_name = "Not A Space"`), "space_name", "lower-case letters")
}
