package acctest

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
)

func TestImport_blocksAndGeneratedConfig(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Terraform("1.5"))
	tf.ApplyOnly(harness.MachineModel + appHCL("logger", loggerCharm) +
		appHCL("db", dbCharm, "units = 2", "trust = true", `constraints = "mem=1G"`, "config = { ratio = 0.25 }") +
		appHCL("web", webCharm, `expose { cidrs = "192.0.2.0/24" }`, "machines = juju_application.db.machines") +
		integrationHCL("db", sideHCL("web"), sideHCL("db")) + offerHCL("db", "db", `endpoints = ["db"]`) + `
		resource "juju_machine" "spare" { model_uuid = juju_model.this.uuid }
		resource "juju_storage_pool" "fast" {
		  model_uuid       = juju_model.this.uuid
		  name             = "fast"
		  storage_provider = "tmpfs"
		}`)
	var imports strings.Builder
	for _, address := range harness.NotEmpty(t, tf.State().Managed()) {
		fmt.Fprintf(&imports, "import {\n  to = %s\n  id = %q\n}\n", address, tf.Attr(address, "id"))
	}
	// Before any resource is declared, Terraform finds the provider only through a block.
	adopter := tf.Fork()
	adopter.Config(`provider "juju" {}` + "\n" + imports.String())
	adopter.Run("plan", "-generate-config-out=generated.tf").ExpectSuccess()
	adopter.Plan(imports.String()).ExpectEmpty()
	adopter.Apply(imports.String())
	harness.Equal(t, adopter.State().Managed(), tf.State().Managed())
	adopter.ExpectAttr(dbAddress, "config.ratio", "0.25")
	adopter.ExpectAttr(webAddress, "expose.0.cidrs", "192.0.2.0/24")
}

func TestImport_wrongIDs(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	tf.Juju.AddModel(tf.Model)
	tf.Config(strings.ReplaceAll(appHCL("db", dbCharm)+offerHCL("db", "db", `endpoint = "db"`), "model_uuid", "model") + harness.MachineModel)
	tf.Run("import", dbAddress, "db").ExpectError(`"db"`, "MODEL:APPLICATION", "UUID or name")
	tf.Run("import", dbAddress, tf.Model+":db").ExpectError(`application "db" does not exist`)
	tf.Run("import", "juju_offer.db", "db").ExpectError("OWNER/MODEL.OFFER")
	tf.Run("import", modelAddress, tf.Name("none")).ExpectError("does not exist")
}
