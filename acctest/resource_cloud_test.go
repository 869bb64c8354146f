package acctest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/juju/errors"
	cloudapi "github.com/juju/juju/api/client/cloud"
	"github.com/juju/juju/cloud"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/harness"
)

// cloudNamed returns nil for a cloud that the controller does not have.
func cloudNamed(tf *harness.Test, name string) *cloud.Cloud {
	found, err := cloudapi.NewClient(tf.Juju.Controller()).Cloud(names.NewCloudTag(name))
	if errors.Is(err, errors.NotFound) {
		return nil
	}
	tf.Must(err)
	slices.SortFunc(found.Regions, func(a, b cloud.Region) int { return strings.Compare(a.Name, b.Name) }) // as Juju 3 does
	return &found
}

func TestCloud_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Superuser)
	name, clouds := tf.Name("cloud"), cloudapi.NewClient(tf.Juju.Controller())
	plan := func(settings string) string {
		return `
			resource "juju_cloud" "this" {
			  name = "${local.model}-cloud"
			  type = "maas"
			  ` + settings + `
			}
			resource "juju_credential" "this" {
			  name       = "deployer"
			  auth_type  = "oauth1"
			  attributes = { maas-oauth = "deployer" }
			  cloud { name = juju_cloud.this.name }
			}`
	}
	bare := plan(`auth_types = ["oauth1"]`)
	tf.ApplyOnly(bare)
	tf.ExpectAttr("juju_cloud.this", "regions.0.name", "default")

	full := plan(fmt.Sprintf(`
		auth_types        = ["oauth1", "access-key"]
		endpoint          = "https://api.example.test"
		identity_endpoint = "https://identity.example.test"
		storage_endpoint  = "https://storage.example.test"
		ca_certificates   = [%q]
		regions = [
		  { name = "west", endpoint = "https://west.example.test", storage_endpoint = null },
		  { name = "east" },
		]`, tf.Account.CACert))
	want := &cloud.Cloud{
		Name: name, Type: "maas", AuthTypes: cloud.AuthTypes{"access-key", "oauth1"}, CACertificates: []string{tf.Account.CACert},
		Endpoint: "https://api.example.test", IdentityEndpoint: "https://identity.example.test", StorageEndpoint: "https://storage.example.test",
		Regions: []cloud.Region{{Name: "east"}, {Name: "west", Endpoint: "https://west.example.test"}},
	}
	tf.Apply(edited(t, full, "-----BEGIN", `\ufeff-----BEGIN`)) // as Windows saves a file
	harness.Equal(t, cloudNamed(tf, name), want)
	imported := tf.Fork()
	imported.Config(full)
	imported.Import("juju_cloud.this", name)
	imported.Plan(full).Expect("juju_credential.this", harness.Create)
	imported.Plan(edited(t, full, "ca_certificates", "# ca_certificates")).Expect("juju_credential.this", harness.Create)

	drifted := *want
	drifted.Endpoint, drifted.Regions = "https://other.example.test", want.Regions[:1]
	tf.Must(clouds.UpdateCloud(drifted))
	tf.ApplyOnly(full)
	harness.Equal(t, cloudNamed(tf, name), want)

	// Only a new cloud can lack these settings, and its credential comes back with it.
	tf.Apply(bare)
	harness.Equal(t, cloudNamed(tf, name).IdentityEndpoint, "")
	harness.Equal(t, controllerCredential(tf, name, "deployer"), map[string]string{"auth-type": "oauth1", "maas-oauth": "deployer"})

	tf.Must(clouds.RemoveCloud(name))
	tf.ApplyOnly(bare)
	harness.Equal(t, cloudNamed(tf, name).Type, "maas")
	tf.Destroy()
	harness.Equal(t, cloudNamed(tf, name), nil)
}
