package acctest

import (
	"fmt"
	"testing"

	"github.com/juju/juju/api/client/modelmanager"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// modelAccessOf returns each user's level, or "".
func modelAccessOf(tf *harness.Test, model string, users ...string) []string {
	results, err := modelmanager.NewClient(tf.Juju.Controller()).ModelInfo([]names.ModelTag{names.NewModelTag(tf.Juju.UUID(model))})
	tf.Must(err)
	levels := make([]string, len(users))
	for i, name := range users {
		for _, user := range results[0].Result.Users {
			if user.UserName == name {
				levels[i] = string(user.Access)
			}
		}
	}
	return levels
}

func modelGrant(label, level, users, more string) string {
	return fmt.Sprintf(`
		resource "juju_access_model" %q {
		  model  = local.model
		  access = %q
		  users  = [for name in %s : "${local.model}-${name}"]
		  %s
		}`, label, level, users, more)
}

func TestAccessModel_levelsAndMoves(t *testing.T) {
	tf := harness.New(t, harness.Superuser)
	uuid := tf.Juju.AddModel(tf.Model)
	var users []string
	for _, name := range []string{"a", "b", "c", "d"} {
		users = append(users, tf.Juju.AddUser(tf.Name(name)).Name)
	}
	expect := func(levels ...string) {
		t.Helper()
		harness.Equal(t, modelAccessOf(tf, tf.Model, users...), levels)
	}
	tf.Juju.Grant(tf.Model, harness.User{Name: users[2]}, "admin")
	tf.Juju.Grant(tf.Model, harness.User{Name: users[3]}, "write")
	const later = "depends_on = [juju_access_model.first]"

	tf.ApplyOnly(modelGrant("first", "admin", `["a", "b"]`, "") + modelGrant("second", "read", `["c"]`, later))
	expect("admin", "admin", "read", "write")
	tf.ExpectAttr("juju_access_model.first", "id", uuid+":admin:"+users[0]+","+users[1])

	// b is let go before it is taken, and c is taken before it is let go.
	tf.Apply(modelGrant("first", "write", `["a", "c"]`, "") + modelGrant("second", "read", `["b"]`, later))
	expect("write", "read", "write", "write")

	// At one level, only the run itself knows that b has a new home.
	sameLevel := modelGrant("first", "read", `["a", "b"]`, "") + modelGrant("second", "read", `["c"]`, later)
	tf.ApplyOnly(sameLevel)
	expect("read", "read", "read", "write")

	models := modelmanager.NewClient(tf.Juju.Controller())
	tf.Must(models.RevokeModel(users[0], "read", uuid))
	tf.Must(models.GrantModel(users[1], "admin", uuid))
	tf.ApplyOnly(sameLevel)
	expect("read", "read", "read", "write")
	tf.Reimport("juju_access_model.first", tf.Model+":read:"+users[1]+","+users[0])

	tf.ApplyFails(modelGrant("first", "write", `["a", "b"]`, "")+modelGrant("second", "read", `["b", "c"]`, later), "another resource gives user", users[1])

	tf.Destroy()
	expect("", "", "", "write")
}

func TestAccessModel_ownerAndCaller(t *testing.T) {
	tf := harness.New(t, harness.Superuser)
	owner, caller, guest := tf.Juju.AddUser(tf.Name("owner")), tf.Juju.AddUser(tf.Name("caller")), tf.Juju.AddUser(tf.Name("guest"))
	uuid := tf.Juju.AddModel(owner.Name + "/" + tf.Model)
	tf.Juju.Grant(uuid, caller, "admin")
	tf.LoginAs(caller)

	tf.PlanFails(modelGrant("owner", "read", `["owner"]`, "")+modelGrant("caller", "write", `["caller"]`, ""), owner.Name, "owns the model").
		ExpectError(caller.Name, "logs in as")
	all := modelGrant("all", "admin", `["owner", "caller", "guest"]`, "")
	tf.ApplyOnly(all)

	// A reader sees only itself, which does not mean that the others have gone.
	other, reader := tf.Fork(), tf.Juju.AddUser(tf.Name("reader"))
	other.WriteFile("terraform.tfstate", tf.ReadFile("terraform.tfstate"))
	tf.Juju.Grant(uuid, reader, "read")
	other.LoginAs(reader)
	other.PlanFails(all, "needs admin access")

	tf.Destroy()
	harness.Equal(t, modelAccessOf(tf, uuid, owner.Name, caller.Name, guest.Name), []string{"admin", "admin", ""})
}

func TestAccessModel_halfDoneChangeIsTracked(t *testing.T) {
	tf := harness.New(t, harness.Superuser, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	a, b, c := tf.Juju.AddUser(tf.Name("a")).Name, tf.Juju.AddUser(tf.Name("b")).Name, tf.Juju.AddUser(tf.Name("c")).Name
	tf.ApplyOnly(modelGrant("this", "write", `["a"]`, ""))
	tf.Front.Inject(faultproxy.Rule{Call: "ModelManager.ModifyModelAccess", Params: c, Fault: faultproxy.Refuse("", "will not take it")})
	tf.ApplyFails(modelGrant("this", "write", `["a", "b", "c"]`, ""), c, "will not take it")
	harness.Equal(t, tf.Attrs("juju_access_model.this").List("users"), []string{a, b})
	tf.Destroy()
	harness.Equal(t, modelAccessOf(tf, tf.Model, a, b, c), []string{"", "", ""})
}
