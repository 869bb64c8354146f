package acctest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/spaces"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// expectSpaces compares the spaces beside alpha, and expects alpha to hold every other subnet.
func expectSpaces(t *testing.T, tf *harness.Test, want map[string][]string) {
	t.Helper()
	all, err := spaces.NewAPI(tf.Juju.Conn(tf.Model)).ListSpaces()
	tf.Must(err)
	got, count := map[string][]string{}, 0
	for _, space := range all {
		got[space.Name] = nil
		for _, subnet := range space.Subnets {
			got[space.Name] = append(got[space.Name], subnet.CIDR)
			if slices.Contains(control.Subnets, subnet.CIDR) {
				count++
			}
		}
		slices.Sort(got[space.Name])
	}
	delete(got, "alpha")
	harness.Equal(t, got, want)
	harness.Equal(t, count, len(control.Subnets))
}

// boundUnitsHCL gives an application with bindings a unit only where machines have an address in every subnet, as Juju demands.
func boundUnitsHCL(tf *harness.Test) string {
	if tf.Meets(harness.SandboxCloud) {
		return "units = 1"
	}
	return "units = 0"
}

func spaceBlock(label, name, settings string) string {
	return inModelHCL("juju_space", label, fmt.Sprintf("name  = %q", name), settings)
}

func subnetBlock(label, cidr, space, settings string) string {
	return inModelHCL("juju_subnet", label, fmt.Sprintf("cidr = %q", cidr), "space_name = "+space, settings)
}

func TestSpace_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Subnets)
	uuid := tf.Juju.AddModel(tf.Model)
	first, second, third := control.Subnets[1], control.Subnets[2], control.Subnets[3]
	plan := func(name, secondIn string) string {
		return spaceBlock("front", name, "") + spaceBlock("back", "back", "") +
			subnetBlock("first", first, "juju_space.front.name", "") + subnetBlock("second", second, "juju_space."+secondIn+".name", "") + `
			resource "juju_application" "web" {
			  model             = local.model
			  endpoint_bindings = [{ endpoint = "website", space = juju_subnet.first.space_name }]
			  ` + boundUnitsHCL(tf) + `
			  charm { name = "web" }
			}`
	}

	tf.Apply(plan("public", "front"))
	expectSpaces(t, tf, map[string][]string{"public": {first, second}, "back": nil})
	harness.Equal(t, tf.Juju.Get(tf.Model, "web").EndpointBindings["website"], "public")

	renamed := plan("outer", "back")
	tf.Apply(renamed)
	expectSpaces(t, tf, map[string][]string{"outer": {first}, "back": {second}})
	tf.ExpectAttr("juju_space.front", "id", uuid+":outer")
	harness.Equal(t, tf.Juju.Get(tf.Model, "web").EndpointBindings["website"], "outer")

	other := tf.Fork()
	other.ApplyFails(spaceBlock("front", "outer", "")+subnetBlock("first", first, `"back"`, ""), "already exists", uuid+":outer").
		ExpectError(`already in space "outer"`, uuid+":"+first)
	other.Config(spaceBlock("front", "outer", "") + subnetBlock("first", first, `"outer"`, "") + `
		data "juju_space" "back" {
		  model_uuid = "` + uuid + `"
		  name       = "back"
		}`)
	other.Import("juju_space.front", uuid+":outer")
	other.Import("juju_subnet.first", tf.Model+":"+first)
	other.Run("refresh").ExpectSuccess()
	harness.Equal(t, other.Attrs("data.juju_space.back").List("subnets"), []string{second})
	other.ExpectEmptyPlan()
	other.PlanFails(subnetBlock("a", "198.19.0.0/16", `"back"`, "")+subnetBlock("b", third, `"bakc"`, ""), "no subnet 198.19.0.0/16", third).
		ExpectError(`did you mean "back"?`)

	// Juju's own removal leaves the subnet in no space, from where it cannot be moved.
	_, err := spaces.NewAPI(tf.Juju.Conn(tf.Model)).RemoveSpace("back", false, false)
	tf.Must(err)
	tf.Plan(renamed).ExpectAll(harness.Actions{"juju_space.back": harness.Create, "juju_subnet.second": harness.Update})
	tf.Apply(renamed)
	expectSpaces(t, tf, map[string][]string{"outer": {first}, "back": {second}})

	// The subnet passes to another resource, whichever of the two goes first.
	tf.ApplyOnly(edited(t, renamed, `"juju_subnet" "second"`, `"juju_subnet" "moved"`))
	expectSpaces(t, tf, map[string][]string{"outer": {first}, "back": {second}})

	tf.Destroy()
	expectSpaces(t, tf, nil)
}

func TestSpace_replacementKeepsItsSubnets(t *testing.T) {
	tf := harness.New(t, harness.Subnets, harness.Terraform("0.15.2"))
	tf.Juju.AddModel(tf.Model)
	plan := ""
	for i, name := range []string{"replaced", "tainted", "kept"} {
		plan += spaceBlock(name, name, "") + subnetBlock(name, control.Subnets[i+1], "juju_space."+name+".name", "")
	}
	tf.ApplyOnly(plan)
	tf.Run("taint", "juju_space.tainted").ExpectSuccess()
	saved := tf.Plan(plan, "-replace=juju_space.replaced").ExpectAll(harness.Actions{
		"juju_space.replaced": harness.Replace, "juju_subnet.replaced": harness.Update,
		"juju_space.tainted": harness.Replace, "juju_subnet.tainted": harness.Update,
	})
	tf.Must(tf.Workspace.CheckConsistency(tf.Run("apply", saved.File).ExpectSuccess().Result))
	expectSpaces(t, tf, map[string][]string{"replaced": {control.Subnets[1]}, "tainted": {control.Subnets[2]}, "kept": {control.Subnets[3]}})
	tf.ExpectEmptyPlan()
}

func TestSpace_faults(t *testing.T) {
	tf := harness.New(t, harness.Subnets, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	// With a machine on the subnets, Juju fails a move that is repeated.
	tf.Juju.Deploy(tf.Model, "web", "web")
	tf.Juju.AwaitUnits(tf.Model, "web", 1)
	first, second := control.Subnets[1], control.Subnets[2]
	briefly := expiringHCL("create")
	withheld := func(call, params string) <-chan struct{} {
		return silenceAfter(tf, faultproxy.Rule{Call: call, Params: params})
	}

	// What took effect is kept in state, and what did not is an error.
	tf.Front.Inject(faultproxy.Rule{Call: "Spaces.CreateSpaces", Params: "space-refused", Fault: faultproxy.Refuse("", "spaces are frozen")})
	tf.Front.Inject(faultproxy.Rule{Call: "Spaces.MoveSubnets", Fault: faultproxy.Refuse("", "subnets are frozen")})
	withheld("Spaces.CreateSpaces", "space-slow")
	plan := spaceBlock("refused", "refused", "") + spaceBlock("slow", "slow", briefly) + subnetBlock("first", first, "juju_space.slow.name", briefly)
	tf.ApplyFails(plan, "Spaces are frozen").ExpectError("Subnets are frozen")
	harness.Equal(t, tf.State().Managed(), []string{"juju_space.slow"})

	moved, made := withheld("Spaces.MoveSubnets", ""), withheld("Spaces.CreateSpaces", "space-refused")
	tf.StartApply(edited(t, plan, briefly, "")).Await(moved).Await(made).Interrupt().Wait()
	tf.ExpectInState("juju_space.refused")
	tf.Front.ClearRules()

	lost := []*faultproxy.Injection{
		tf.Front.Inject(faultproxy.Rule{Call: "Spaces.CreateSpaces", Fault: faultproxy.LoseReply()}),
		tf.Front.Inject(faultproxy.Rule{Call: "Spaces.RenameSpace", Fault: faultproxy.LoseReply()}),
		tf.Front.Inject(faultproxy.Rule{Call: "Spaces.MoveSubnets", Params: "space-lost", Fault: faultproxy.LoseReply()}),
	}
	plan = strings.NewReplacer(`name  = "refused"`, `name  = "renamed"`, briefly, "").Replace(plan)
	tf.Apply(plan + spaceBlock("lost", "lost", "depends_on = [juju_space.refused]") + subnetBlock("second", second, "juju_space.lost.name", ""))
	for _, injection := range lost {
		harness.Equal(t, injection.Hits(), 1)
	}
	expectSpaces(t, tf, map[string][]string{"renamed": nil, "slow": {first}, "lost": {second}})
}

func TestSpace_removalInUse(t *testing.T) {
	tf := harness.New(t, harness.Subnets)
	tf.Juju.AddModel(tf.Model)
	tf.Must(spaces.NewAPI(tf.Juju.Conn(tf.Model)).CreateSpace("public", control.Subnets[1:3], true))
	tf.Juju.Deploy(tf.Model, "web", "web")
	tf.Juju.SetConstraints(tf.Model, "web", "spaces=public")
	tf.Config(spaceBlock("this", "public", expiringHCL("delete")))
	tf.Import("juju_space.this", tf.Model+":public")
	tf.Run("apply", "-auto-approve").ExpectSuccess()

	tf.Run("destroy", "-auto-approve").ExpectError(`Cannot delete space "public"`, "the constraints of application web")
	expectSpaces(t, tf, map[string][]string{"public": control.Subnets[1:3]})

	tf.Juju.SetConstraints(tf.Model, "web", "mem=1G")
	tf.Must(application.NewClient(tf.Juju.Conn(tf.Model)).Expose("web", map[string]params.ExposedEndpoint{"": {ExposeToSpaces: []string{"public"}}}))
	tf.Run("destroy", "-auto-approve").ExpectError(`Cannot delete space "public"`, "web is still exposed to it")

	tf.Juju.RemoveApplication(tf.Model, "web")
	tf.ApplyOnly(spaceBlock("this", "public", ""))
	tf.Destroy()
	expectSpaces(t, tf, nil)
}
