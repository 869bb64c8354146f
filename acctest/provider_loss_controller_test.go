package acctest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"terraform-provider-juju/acctest/harness"
)

const (
	acceptControllerVariable = "JUJU_ACCEPT_CONTROLLER_UUID"
	formerControllerUUID     = "0f0f0f0f-1111-4222-8333-444444444444"
	controllerUserHCL        = `
resource "juju_user" "this" {
  name     = "${local.model}-user"
  password = "first password"
}
`
)

// editPrivateState calls edit with the provider's private state of each resource, and stores the result.
func editPrivateState(tf *harness.Test, edit func(address string, private map[string]any)) {
	const stateFile, providerKey = "terraform.tfstate", "terraform-provider-juju"
	var state map[string]any
	tf.Must(json.Unmarshal([]byte(tf.ReadFile(stateFile)), &state))
	for _, entry := range state["resources"].([]any) {
		resource := entry.(map[string]any)
		instance := resource["instances"].([]any)[0].(map[string]any)
		var whole map[string]any
		if encoded, found := instance["private"].(string); found {
			decoded, err := base64.StdEncoding.DecodeString(encoded)
			tf.Must(err)
			tf.Must(json.Unmarshal(decoded, &whole))
		}
		private, found := whole[providerKey].(map[string]any)
		if !found {
			continue
		}
		edit(fmt.Sprintf("%s.%s", resource["type"], resource["name"]), private)
		encoded, err := json.Marshal(whole)
		tf.Must(err)
		instance["private"] = encoded // encoding/json writes bytes in base64.
	}
	rewritten, err := json.Marshal(state)
	tf.Must(err)
	tf.WriteFile(stateFile, string(rewritten))
}

// expectControllerRecorded expects every resource in the state to record that controller.
func expectControllerRecorded(t *testing.T, tf *harness.Test, uuid string) {
	t.Helper()
	got, want := map[string]any{}, map[string]any{}
	editPrivateState(tf, func(address string, private map[string]any) { got[address] = private["controller_uuid"] })
	for _, address := range tf.State().Managed() {
		want[address] = uuid
	}
	harness.Equal(t, got, want)
}

func expectUserOn(t *testing.T, side *harness.Side, name string) {
	t.Helper()
	users, err := side.Juju.Admin.Users()
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, user := range users {
		names = append(names, user.Username)
	}
	if !slices.Contains(names, name) {
		t.Errorf("controller %s has no user %s, only %q", side.ControllerUUID, name, names)
	}
}

func TestLoss_anotherControllerIsRefusedUntilAccepted(t *testing.T) {
	tf := harness.New(t, harness.SecondController, harness.Superuser, destroyWarnings)
	hcl := harness.MachineModel + appHCL("db", dbCharm) + controllerUserHCL
	tf.ApplyOnly(hcl)
	tf.Second.Juju.AddUser(tf.Name("user"))
	before, addresses := tf.Juju.Inventory(), tf.State().Managed()
	mismatch := []string{"belongs to another controller", tf.ControllerUUID, tf.Second.ControllerUUID}
	tf.Run("plan", "-destroy", "-out="+lossPlanFile).ExpectSuccess()

	tf.Workspace.Setenv(tf.Second.Account.Env()...)
	for _, command := range [][]string{
		{"apply", lossPlanFile},
		{"destroy", "-auto-approve"},
		{"destroy", "-auto-approve", "-refresh=false"},
		{"destroy", "-auto-approve", "-target=juju_user.this"},
		{"apply", "-auto-approve"},
	} {
		tf.Run(command...).ExpectError(mismatch...)
		harness.Equal(t, tf.State().Managed(), addresses)
	}
	expectUserOn(t, tf.Second, tf.Name("user"))
	harness.Equal(t, tf.Second.Juju.Inventory().Objects(), nil)
	expectControllerRecorded(t, tf, tf.ControllerUUID)

	tf.Setenv(acceptControllerVariable, formerControllerUUID)
	tf.Run("plan").ExpectError("belongs to another controller")
	tf.Setenv(acceptControllerVariable, tf.Second.ControllerUUID)
	harness.Equal(t, tf.Plan(hcl).Actions[modelAddress], harness.Create)
	tf.Unsetenv(acceptControllerVariable)
	tf.ApplyOnly(hcl + fmt.Sprintf(`provider "juju" { accept_controller_uuid = %q }`, tf.Second.ControllerUUID))
	harness.Equal(t, tf.Second.Juju.Applications(tf.Model), []string{"db"})
	expectControllerRecorded(t, tf, tf.Second.ControllerUUID)
	tf.Plan(hcl).ExpectEmpty()
	harness.Equal(t, before.MissingFrom(tf.Juju.Inventory()), nil)
	expectUserOn(t, &tf.Side, tf.Name("user"))
}

func TestLoss_olderStateAndMigratedModelsKeepWorking(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Superuser, destroyWarnings)
	hcl := harness.MachineModel + appHCL("web", webCharm, "units = 0") + controllerUserHCL
	tf.ApplyOnly(hcl)
	expectControllerRecorded(t, tf, tf.ControllerUUID)

	editPrivateState(tf, func(_ string, private map[string]any) { delete(private, "controller_uuid") })
	tf.Run("apply", "-auto-approve", "-refresh-only").ExpectSuccess()
	expectControllerRecorded(t, tf, tf.ControllerUUID)

	// After a migration the model is on this controller, and the state names the one that it came from.
	editPrivateState(tf, func(address string, private map[string]any) {
		if address != "juju_user.this" {
			private["controller_uuid"] = formerControllerUUID
		}
	})
	tf.ExpectEmptyPlan()
	tf.Apply(edited(t, hcl, "units = 0", "units = 1"))
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/0"})
	tf.Destroy()
}
