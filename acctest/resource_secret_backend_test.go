package acctest

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/juju/juju/api/client/secretbackends"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

const backendAddress = "juju_secret_backend.this"

// secretBackendHCL takes the token from a variable, since a plan file holds the text of the configuration.
func secretBackendHCL(endpoint string, settings ...string) string {
	return fmt.Sprintf(`
variable "token" { ephemeral = true }
resource "juju_secret_backend" "this" {
  name              = "${local.model}-vault"
  backend_type      = "vault"
  config_wo         = { endpoint = %q, token = var.token }
  config_wo_version = 0
  %s
}
`, endpoint, strings.Join(settings, "\n"))
}

func modelWith(t *testing.T, settings ...string) string {
	return edited(t, harness.AnyModel, "name = local.model", "name = local.model\n"+strings.Join(settings, "\n"))
}

func liveSecretBackend(tf *harness.Test, name string) (found secretbackends.SecretBackend) {
	backends, err := secretbackends.NewClient(tf.Juju.Controller()).ListSecretBackends([]string{name}, true)
	tf.Must(err)
	for _, found = range backends {
		tf.Must(found.Error)
	}
	return found
}

// askVault makes a request with the root token, and returns the reply's JSON.
func askVault(t *testing.T, tf *harness.Test, vault harness.VaultServer, method, path, body string) string {
	request, err := http.NewRequestWithContext(t.Context(), method, vault.Endpoint+"/v1/"+path, strings.NewReader(body))
	tf.Must(err)
	request.Header.Set("X-Vault-Token", vault.Token)
	response, err := http.DefaultClient.Do(request)
	tf.Must(err)
	var reply json.RawMessage
	tf.Must(json.NewDecoder(response.Body).Decode(&reply))
	tf.Must(response.Body.Close())
	harness.Equal(t, response.StatusCode, http.StatusOK)
	return string(reply)
}

func unzipped(tf *harness.Test, path string) string {
	archive, err := zip.OpenReader(path)
	tf.Must(err)
	var all strings.Builder
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		tf.Must(err)
		all.Write(content)
	}
	tf.Must(archive.Close())
	return all.String()
}

func TestSecretBackend_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Vault, harness.Terraform("1.11"), harness.Superuser, harness.Faults)
	vault, name := tf.StartVault(), tf.Name("vault")
	const secondToken, wrongToken = "second-token-of-vault", "not-a-token-of-vault"
	askVault(t, tf, vault, http.MethodPost, "auth/token/create", `{"id": "`+secondToken+`"}`)
	tokens := []string{vault.Token, secondToken, wrongToken}
	tf.Setenv("TF_LOG", "TRACE")

	backend := secretBackendHCL(vault.Endpoint, `token_rotate_interval = "48h"`)
	tf.Setenv("TF_VAR_token", wrongToken)
	tf.ApplyFails(backend, "secret backend", "permission denied").ExpectHidden(tokens...)
	tf.ExpectNotInState(backendAddress)

	tf.Setenv("TF_VAR_token", vault.Token)
	user := modelWith(t, "secret_backend = "+backendAddress+".name") + `
		resource "juju_secret" "this" {
		  model_uuid = juju_model.this.uuid
		  value_wo   = { word = "kept-in-vault" }

		  value_wo_version = 1
		}`
	backend = edited(t, backend, "token = var.token", `token = var.token, tls-server-name = "vault.example.test"`)
	saved := tf.Plan(backend + user)
	saved.ExpectHidden(tokens...).ExpectNoWarnings()
	harness.Contains(t, unzipped(tf, saved.File), name)
	harness.NotContains(t, unzipped(tf, saved.File), vault.Token)
	lost := tf.Front.Inject(faultproxy.Rule{Call: "SecretBackends.AddSecretBackends", Fault: faultproxy.LoseReply()})
	applied := tf.Run("apply", saved.File).ExpectSuccess().ExpectHidden(tokens...)
	harness.Equal(t, lost.Hits(), 1)
	harness.Contains(t, applied.Log, "[TRACE] provider")
	harness.NotContains(t, tf.ReadFile("terraform.tfstate"), vault.Token)
	tf.ExpectEmptyPlan().ExpectHidden(tokens...)
	live := liveSecretBackend(tf, name)
	harness.Equal(t, []any{live.NumSecrets, *live.TokenRotateInterval, live.Config["token"]}, []any{1, 48 * time.Hour, vault.Token})
	harness.Contains(t, askVault(t, tf, vault, http.MethodGet, "sys/mounts", ""), tf.Model)
	harness.Equal(t, tf.Leftovers(tf.State()), []string{modelAddress, "juju_secret.this", backendAddress})

	// A new token alone changes nothing. A new version sends it, and resets the key that has left.
	tf.Setenv("TF_VAR_token", secondToken)
	backend = secretBackendHCL(vault.Endpoint, `token_rotate_interval = "2880m"`)
	tf.Plan(backend + user).ExpectEmpty()
	backend = edited(t, secretBackendHCL(vault.Endpoint), "config_wo_version = 0", "config_wo_version = 1")
	tf.Apply(backend + user).ExpectHidden(tokens...)
	harness.NotContains(t, tf.ReadFile("terraform.tfstate"), secondToken)
	live = liveSecretBackend(tf, name)
	harness.Equal(t, live.Config, map[string]any{"endpoint": vault.Endpoint, "token": secondToken})
	harness.Equal(t, live.TokenRotateInterval, nil)
	tf.Setenv("TF_LOG", "WARN")

	// With ignore_changes, Terraform passes the stored null in place of a write-only value.
	tf.Plan(edited(t, backend, "backend_type ", "lifecycle { ignore_changes = all }\nbackend_type ") +
		edited(t, user, "model_uuid ", "lifecycle { ignore_changes = all }\nmodel_uuid ")).ExpectEmpty()

	// Nothing takes the secret away.
	tf.PlanFails(edited(t, backend, `"vault"`, `"kubernetes"`)+user, "Refusing to replace secret backend", "holds secrets")
	late := lateHCL(`type = "vault"`) + edited(t, backend, `= "vault"`, "= local.late.type")
	tf.Plan(late + user).ExpectAll(harness.Actions{backendAddress: harness.Update, "terraform_data.late": harness.Create})
	remover := tf.Fork()
	remover.Setenv("TF_VAR_token", wrongToken)
	remover.Config(backend)
	remover.Import(backendAddress, name)
	remover.Apply(backend).ExpectWarning("only saves config_wo_version")
	remover.Run("destroy", "-auto-approve").ExpectError("still holds secrets")
	harness.Equal(t, liveSecretBackend(tf, name).Config["token"], any(secondToken))

	// An import of the model does not take its backend away.
	adopter := tf.Fork()
	adopter.Config(harness.MachineModel)
	adopter.Import(modelAddress, tf.Model)
	adopter.ExpectAttr(modelAddress, "secret_backend", name)
	adopter.ExpectEmptyPlan()

	// Generated configuration names the model's backend, and does without the backend's config.
	generator := tf.Fork()
	imports := `provider "juju" {}` + importBlockHCL(backendAddress, name) + importBlockHCL(modelAddress, tf.Model)
	generator.Plan(imports, "-generate-config-out=generated.tf").ExpectEmpty()
	harness.Contains(t, strings.Join(strings.Fields(generator.ReadFile("generated.tf")), " "), `secret_backend = "`+name+`"`)
	generator.Plan(imports).ExpectEmpty()

	// Once it is empty it can be renamed and removed.
	tf.Apply(backend + harness.MachineModel)
	harness.Equal(t, tf.Juju.ModelConfig(tf.Model)["secret-backend"], "auto")
	applyInPlace(tf, edited(t, backend, "-vault", "-renamed")+harness.MachineModel, backendAddress)
	tf.ExpectAttr(backendAddress, "id", tf.Name("renamed"))
	harness.Equal(t, []string{liveSecretBackend(tf, name).Name, liveSecretBackend(tf, tf.Name("renamed")).Name},
		[]string{"", tf.Name("renamed")})
	harness.Equal(t, liveSecretBackend(tf, tf.Name("renamed")).TokenRotateInterval, nil)
	tf.Destroy()
}

func TestModel_secretBackend(t *testing.T) {
	tf := harness.New(t)
	automatic := modelWith(t, `secret_backend = "auto"`)
	if !tf.Can(transport.ModelSecretBackend) {
		tf.PlanFails(automatic, "does not support choosing a model's secret backend")
		return
	}
	tf.PlanFails(edited(t, automatic, `"auto"`, "\"auto\"\nconfig = { secret-backend = \"auto\" }"), "set only secret_backend")
	tf.Apply(automatic)
	tf.ExpectAttr(modelAddress, "secret_backend", "auto")
	missing := tf.Plan(modelWith(t, `secret_backend = "${local.model}-none"`)).Expect(modelAddress, harness.Update)
	if tf.Meets(harness.PlanWarnings) {
		missing.ExpectWarning(`secret backend "`+tf.Name("none"), "does not exist")
	}
	tf.Config(automatic)
	tf.Reimport(modelAddress, tf.Model)
	tf.Destroy()
}

// Juju moves a model's secrets whenever its backend changes, so not even a passing reset will do.
func TestModel_secretBackendMovesBetweenConfigAndAttribute(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.Faults, harness.Capability(transport.ModelSecretBackend))
	attribute := modelWith(t, `secret_backend = "internal"`)
	tf.ApplyOnly(attribute)
	tf.Front.ResetCounts()
	for _, plan := range []string{modelWith(t, `config = { secret-backend = "auto" }`), attribute} {
		tf.ApplyOnly(plan)
		harness.Equal(t, tf.Juju.ModelConfig(tf.Model)["secret-backend"], "auto")
		harness.Equal(t, tf.Front.Counts().Calls["ModelConfig.ModelUnset"], 0)
	}
	tf.ExpectEmptyPlan()
}
