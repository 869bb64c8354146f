package acctest

import (
	"testing"

	"github.com/juju/juju/api/client/cloud"
	jujucloud "github.com/juju/juju/cloud"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/harness"
)

func TestSweep_removesOnlyPrefixedNames(t *testing.T) {
	tf := harness.New(t, harness.Superuser)
	swept, kept := tf.Name("swept"), tf.Name("not-"+tf.Name("swept"))
	clouds := cloud.NewClient(tf.Juju.Controller())
	owner := names.NewUserTag(tf.Account.Username)
	host := names.NewCloudTag(kept)
	for _, name := range []string{kept, swept} {
		tf.Juju.AddModel(name)
		tf.Juju.AddUser(name)
		tf.Must(clouds.AddCloud(jujucloud.Cloud{
			Name: name, Type: "manual", Endpoint: "127.0.0.1", AuthTypes: jujucloud.AuthTypes{jujucloud.EmptyAuthType},
		}, true))
		credential := names.NewCloudCredentialTag(kept + "/" + owner.Id() + "/" + name)
		tf.Must(clouds.AddCredential(credential.String(), jujucloud.NewEmptyCredential()))
	}

	removed, err := tf.Juju.Admin.Sweep(t.Context(), swept)
	tf.Must(err)
	harness.Equal(t, len(removed), 4)

	left := map[string][]string{}
	allClouds, err := clouds.Clouds()
	tf.Must(err)
	users, err := tf.Juju.Admin.Users()
	tf.Must(err)
	credentials, err := clouds.UserCredentials(owner, host)
	tf.Must(err)
	for _, credential := range credentials {
		left[credential.Name()] = append(left[credential.Name()], "credential")
	}
	for tag := range allClouds {
		left[tag.Id()] = append(left[tag.Id()], "cloud")
	}
	for _, user := range users {
		left[user.Username] = append(left[user.Username], "user")
	}
	harness.Equal(t, left[swept], nil)
	harness.Equal(t, left[kept], []string{"credential", "cloud", "user"})
	harness.Equal(t, tf.Juju.HasModel(swept), false)
	harness.Equal(t, tf.Juju.HasModel(kept), true)

	_, err = tf.Juju.Admin.Sweep(t.Context(), tf.Model)
	tf.Must(err)
}
