package acctest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	cloudapi "github.com/juju/juju/api/client/cloud"
	"github.com/juju/juju/cloud"
	"github.com/juju/juju/jujuclient"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/harness"
)

func withAuthType(authType string, attributes map[string]string) map[string]string {
	all := map[string]string{"auth-type": authType}
	maps.Copy(all, attributes)
	return all
}

// controllerCredential returns a credential's attributes and "auth-type", or nil.
func controllerCredential(tf *harness.Test, cloudName, name string) map[string]string {
	results, err := cloudapi.NewClient(tf.Juju.Controller()).CredentialContents(cloudName, name, true)
	tf.Must(err)
	if failure := results[0].Error; failure != nil {
		if !params.IsCodeNotFound(failure) {
			tf.Must(failure)
		}
		return nil
	}
	return withAuthType(results[0].Result.Content.AuthType, results[0].Result.Content.Attributes)
}

// clientCredential is controllerCredential for a credentials.yaml, as Juju's own code reads it.
func clientCredential(tf *harness.Test, file, cloudName, name string) map[string]string {
	all, err := jujuclient.ReadCredentialsFile(file)
	tf.Must(err)
	if _, ok := all.Credentials[cloudName]; !ok {
		return nil
	}
	entries, err := all.CloudCredential(cloudName)
	tf.Must(err)
	credential, ok := entries.AuthCredentials[name]
	if !ok {
		return nil
	}
	return withAuthType(string(credential.AuthType()), credential.Attributes())
}

func TestCredential_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Superuser)
	cloudName, clouds := tf.Name("cloud"), cloudapi.NewClient(tf.Juju.Controller())
	tf.Must(clouds.AddCloud(cloud.Cloud{Name: cloudName, Type: "lxd", AuthTypes: cloud.AuthTypes{"certificate"}}, true))
	t.Cleanup(func() { tf.Must(clouds.RemoveCloud(cloudName)) })
	tag := names.NewCloudCredentialTag(cloudName + "/" + tf.Account.Username + "/deployer")
	file := filepath.Join(tf.UseClientStore(), "credentials.yaml")
	tf.Must(os.WriteFile(file, []byte("credentials:\n  other:\n    mine: {auth-type: oauth1, maas-oauth: kept}\n"), 0o600))
	plan := func(password, more string) string {
		return fmt.Sprintf(`
			resource "juju_credential" "this" {
			  name       = "deployer"
			  auth_type  = "certificate"
			  attributes = { client-cert = "no", client-key = %q }
			  cloud { name = "${local.model}-cloud" }
			  %s
			}`, password, more)
	}
	expect := func(onController, inClient string) {
		t.Helper()
		credential := func(password string) map[string]string {
			if password == "" {
				return nil
			}
			return map[string]string{"auth-type": "certificate", "client-cert": "no", "client-key": password}
		}
		harness.Equal(t, controllerCredential(tf, cloudName, "deployer"), credential(onController))
		harness.Equal(t, clientCredential(tf, file, cloudName, "deployer"), credential(inClient))
		harness.Equal(t, clientCredential(tf, file, "other", "mine")["maas-oauth"], "kept")
	}
	tf.ApplyOnly(plan("first", ""))
	expect("first", "")
	tf.ExpectAttr("juju_credential.this", "id", "deployer:"+cloudName+":false:true")

	const awkward = " two: lines\n# here"
	both := plan(awkward, "client_credential = true")
	tf.Apply(both)
	expect(awkward, awkward)
	tf.Reimport("juju_credential.this", "deployer:"+cloudName+":true:true")

	tf.Must(clouds.AddCredential(tag.String(), cloud.NewCredential("certificate", map[string]string{"client-cert": "no", "client-key": "drifted"})))
	tf.ApplyOnly(both)
	expect(awkward, awkward)
	tf.Must(clouds.RevokeCredential(tag, false))
	tf.ApplyOnly(both)
	expect(awkward, awkward)

	tf.Apply(plan("last", "client_credential = true\ncontroller_credential = false"))
	expect("", "last")
	tf.Destroy()
	expect("", "")
}
