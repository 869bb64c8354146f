package acctest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/juju/juju/api/client/usermanager"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/admin"
	"terraform-provider-juju/juju/client/transport"
)

// localUser returns nil for a user whom the controller does not have.
func localUser(tf *harness.Test, name string) *params.UserInfo {
	all, err := tf.Juju.Admin.Users()
	tf.Must(err)
	if i := slices.IndexFunc(all, func(user params.UserInfo) bool { return user.Username == name }); i >= 0 {
		return &all[i]
	}
	return nil
}

func passwordWorks(tf *harness.Test, name, password string) bool {
	account := tf.Juju.Admin.Account
	account.Username, account.Password = name, password
	as := admin.New(account)
	defer as.Close()
	_, err := as.Connect("")
	return err == nil
}

func expectPasswordWorks(t *testing.T, tf *harness.Test, name, password string) {
	t.Helper()
	if !passwordWorks(tf, name, password) {
		t.Errorf("user %s cannot log in with %q; the controller has %+v", name, password, localUser(tf, name))
	}
}

func TestUser_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Superuser)
	name, users := tf.Name("dev"), usermanager.NewClient(tf.Juju.Controller())
	tf.Juju.AddModel(tf.Model)
	plan := func(displayName, password string) string {
		return fmt.Sprintf(`
			resource "juju_user" "dev" {
			  name         = "${local.model}-dev"
			  display_name = %q
			  password     = %q
			}
			resource "juju_access_model" "dev" {
			  model  = local.model
			  access = "write"
			  users  = [juju_user.dev.name]
			}`, displayName, password)
	}
	tf.ApplyOnly(plan("First", "first-password"))
	tf.ExpectAttr("juju_user.dev", "id", "user:"+name)
	expectPasswordWorks(t, tf, name, "first-password")

	// Neither change makes the user anew, or Juju would show the new display name.
	tf.Apply(plan("Second", "second-password")).ExpectWarning("cannot change the display name", `"First"`)
	harness.Equal(t, localUser(tf, name).DisplayName, "First")
	expectPasswordWorks(t, tf, name, "second-password")

	// A disabled user still exists. An import lacks only the password.
	tf.Must(users.DisableUser(name))
	tf.Run("state", "rm", "juju_user.dev").ExpectSuccess()
	tf.Import("juju_user.dev", "user:"+name)
	tf.Plan(plan("First", "second-password")).Expect("juju_user.dev", harness.Update)
	tf.ExpectAttr("juju_user.dev", "display_name", "First")

	// A user who is made anew gets the access back in the same apply.
	tf.Must(users.EnableUser(name))
	tf.Run("taint", "juju_user.dev").ExpectSuccess()
	if !tf.Can(transport.ReuseUserNames) {
		tf.PlanFails(plan("Third", "third-password"), "the name of a removed one")
		tf.Must(users.RemoveUser(name))
		tf.ApplyFails(plan("Third", "third-password"), "could never log in")
		harness.Equal(t, localUser(tf, name), nil)
		return
	}
	tf.ApplyOnly(plan("Third", "third-password"))
	harness.Equal(t, localUser(tf, name).DisplayName, "Third")
	harness.Equal(t, modelAccessOf(tf, tf.Model, name), []string{"write"})

	tf.Must(users.RemoveUser(name))
	tf.ApplyOnly(plan("Third", "third-password"))
	expectPasswordWorks(t, tf, name, "third-password")
	harness.Equal(t, modelAccessOf(tf, tf.Model, name), []string{"write"})

	// To somebody who may not see the user, the user is not gone.
	other := tf.Fork()
	other.WriteFile("terraform.tfstate", tf.ReadFile("terraform.tfstate"))
	reader := tf.Juju.AddUser(tf.Name("reader"))
	tf.Juju.Grant(tf.Model, reader, "read")
	other.LoginAs(reader)
	other.PlanFails(plan("Third", "third-password"), "Cannot read user", "not a superuser")

	tf.Destroy()
	harness.Equal(t, localUser(tf, name), nil)
}
