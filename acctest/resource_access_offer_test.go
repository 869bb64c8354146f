package acctest

import (
	"fmt"
	"testing"

	"github.com/juju/juju/api/client/applicationoffers"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/juju/client/transport"
)

// offerAccessOf returns each user's level on the offer "db" of the test's model, or "".
func offerAccessOf(tf *harness.Test, users ...string) []string {
	levels := make([]string, len(users))
	for _, user := range tf.Juju.Offers(tf.Model)["db"].Users {
		for i, name := range users {
			if user.UserName == name {
				levels[i] = string(user.Access)
			}
		}
	}
	return levels
}

// offerTestDatabase deploys and offers "db" in the test's model, and returns the URL.
func offerTestDatabase(tf *harness.Test) string {
	tf.Juju.Deploy(tf.Model, "db", "db")
	results, err := applicationoffers.NewClient(tf.Juju.Controller()).Offer(tf.Juju.UUID(tf.Model), "db", []string{"db"}, tf.Juju.Admin.Account.Username, "db", "")
	tf.Must(err)
	if results[0].Error != nil {
		tf.Must(results[0].Error)
	}
	return tf.Juju.Offers(tf.Model)["db"].OfferURL
}

func TestAccessOffer_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Superuser)
	tf.Juju.AddModel(tf.Model)
	tf.Juju.Deploy(tf.Model, "db", "db")
	creator, a, b := tf.Juju.AddUser(tf.Name("creator")), tf.Juju.AddUser(tf.Name("a")).Name, tf.Juju.AddUser(tf.Name("b")).Name
	tf.Juju.Grant(tf.Model, creator, "admin")
	administrator := tf.Fork()
	tf.LoginAs(creator)
	expect := func(levels ...string) {
		t.Helper()
		if !tf.Can(transport.ShowsEveryGrant) {
			levels[3] = ""
		}
		harness.Equal(t, offerAccessOf(tf, a, b, creator.Name, "everyone@external"), levels)
	}
	const offer = `
		resource "juju_offer" "db" {
		  model            = local.model
		  application_name = "db"
		  endpoints        = ["db"]
		}`
	plan := func(grants string, users ...any) string {
		return offer + `
			resource "juju_access_offer" "db" {
			  offer_url = juju_offer.db.url
			  ` + fmt.Sprintf(grants, users...) + `
			}`
	}
	first := plan("admin = [%q]\nread = [%q]", a, b)
	tf.ApplyOnly(first)
	expect("admin", "read", "admin", "read")
	url := tf.Attr("juju_offer.db", "url")
	tf.Reimport("juju_access_offer.db", url)

	// The creator's grant is no drift to another user either.
	administrator.WriteFile("terraform.tfstate", tf.ReadFile("terraform.tfstate"))
	administrator.Config(first)
	administrator.ExpectEmptyPlan()

	second := plan("admin = []\nconsume = [%q, \"everyone@external\"]\nread = [%q]", b, a)
	tf.Apply(second)
	expect("read", "consume", "admin", "consume")

	tf.Must(applicationoffers.NewClient(tf.Juju.Controller()).RevokeOffer(b, "read", url))
	tf.ApplyOnly(second)
	expect("read", "consume", "admin", "consume")

	tf.Juju.RemoveOffer(url)
	tf.ApplyOnly(second)
	expect("read", "consume", "admin", "consume")

	tf.Run("taint", "juju_offer.db").ExpectSuccess()
	tf.ApplyOnly(edited(t, second, "juju_offer.db.url", fmt.Sprintf("%q\ndepends_on = [juju_offer.db]", url)))
	expect("read", "consume", "admin", "consume")

	// The offer has a new address, so it is made again under the same URL.
	moved := edited(t, second, `"juju_offer" "db"`, `"juju_offer" "moved"`, "juju_offer.db.url", "juju_offer.moved.url")
	tf.Apply(moved)
	expect("read", "consume", "admin", "consume")

	// Terraform plans an update for a value that only becomes sensitive, here after another change of the run.
	tf.ApplyOnly(edited(t, moved, fmt.Sprintf("read = [%q]", a), fmt.Sprintf("read = sensitive([%q])", a),
		`endpoints        = ["db"]`, "endpoints = [\"db\"]\nallow_force_destroy = true"))
	expect("read", "consume", "admin", "consume")

	tf.ApplyOnly(edited(t, offer, `"juju_offer" "db"`, `"juju_offer" "moved"`))
	expect("", "", "admin", "read")
}
