package acctest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/juju/juju/api/client/annotations"
	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/keymanager"
	"github.com/juju/juju/api/client/modelconfig"
	"github.com/juju/juju/api/client/modelmanager"
	"github.com/juju/juju/api/client/resources"
	"github.com/juju/juju/api/client/secrets"
	"github.com/juju/juju/api/client/spaces"
	"github.com/juju/juju/api/client/storage"
	coresecrets "github.com/juju/juju/core/secrets"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"
	"github.com/juju/utils/v3/ssh"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// exported is what one run of the export subcommand wrote.
type exported struct {
	files  map[string]string
	stderr string
}

func (e exported) text() string {
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(e.files)) {
		all.WriteString(e.files[name])
	}
	return all.String()
}

// inWorkspace runs a program as the workspace's user would, in its folder and with its variables.
func inWorkspace(t *testing.T, tf *harness.Test, program string, args ...string) (stderr string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = tf.Workspace.Dir, []string{"TERRAFORM=" + os.Getenv("TERRAFORM")}
	for name, value := range tf.Workspace.Env {
		if name != "TF_LOG" {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	var faults bytes.Buffer
	command.Stderr = &faults
	if output, err := command.Output(); err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, output, &faults)
	}
	return faults.String()
}

func runExport(t *testing.T, tf *harness.Test, args ...string) exported {
	t.Helper()
	dir := t.TempDir()
	result := exported{files: map[string]string{}}
	result.stderr = inWorkspace(t, tf, os.Getenv("PROVIDER_BIN"), append([]string{"export", "-out", dir}, args...)...)
	entries, err := os.ReadDir(dir)
	tf.Must(err)
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		tf.Must(err)
		result.files[entry.Name()] = string(content)
	}
	return result
}

// forkWith returns a new workspace whose configuration is the export, with these values for its variables.
func (e exported) forkWith(tf *harness.Test, variables map[string]any) *harness.Test {
	fork := tf.Fork()
	tf.Must(os.Remove(fork.Workspace.Path(terraform.RequirementsFile)))
	for name, content := range e.files {
		fork.WriteFile(name, content)
	}
	if len(variables) > 0 {
		values, err := json.Marshal(variables)
		tf.Must(err)
		fork.WriteFile("terraform.tfvars.json", string(values))
	}
	return fork
}

// expectOnlyImports applies an export, whose plan must import each of its resources and change none.
func (e exported) expectOnlyImports(t *testing.T, workspace *harness.Test) *harness.Result {
	t.Helper()
	result := workspace.ApplyOnly("")
	summary := fmt.Sprintf("Plan: %d to import, 0 to add, 0 to change, 0 to destroy.", strings.Count(e.text(), "\nresource \""))
	if !strings.Contains(result.Output, summary) {
		t.Fatalf("want %q: %s", summary, result)
	}
	return result
}

// estateFacts describes models through Juju's own API, in terms that hold no UUID, secret ID or machine number.
func estateFacts(tf *harness.Test, models ...string) []string {
	var facts, replacements []string
	for _, model := range models {
		fact := func(parts ...any) { facts = append(facts, model+": "+strings.TrimSpace(fmt.Sprintln(parts...))) }
		replacements = append(replacements, tf.Juju.UUID(model), "UUID of "+model)
		status := tf.Juju.Status(model)
		modelFacts(tf, model, status, fact)
		applicationFacts(tf, model, status, fact)
		for _, machine := range machineFacts(tf, model, status, status.Machines) {
			fact("machine", machine)
		}
		if !tf.Can(transport.Secrets) {
			continue
		}
		all, err := secrets.NewClient(tf.Juju.Conn(model)).ListSecrets(true, coresecrets.Filter{})
		tf.Must(err)
		for _, secret := range all {
			replacements = append(replacements, secret.Metadata.URI.ID, "ID of "+secret.Metadata.Label)
			fact("secret", secret.Metadata.Label, secret.Metadata.Description, secret.Metadata.LatestRevision, secret.Value.EncodedValues())
			for _, grant := range secret.Access {
				fact("secret", secret.Metadata.Label, "is granted to", grant.Target)
			}
		}
	}
	for i, fact := range facts {
		facts[i] = strings.NewReplacer(replacements...).Replace(fact)
	}
	return slices.Sorted(slices.Values(facts))
}

func modelFacts(tf *harness.Test, model string, status *params.FullStatus, fact func(...any)) {
	conn, tag := tf.Juju.Conn(model), names.NewModelTag(tf.Juju.UUID(model))
	for key, value := range tf.Juju.ModelConfig(model) {
		if value != "" {
			fact("config", key, value)
		}
	}
	constraints, err := modelconfig.NewClient(conn).GetModelConstraints()
	tf.Must(err)
	fact("constraints", constraints, "annotations", annotationsOn(tf, model, tag))
	infos, err := modelmanager.NewClient(tf.Juju.Controller()).ModelInfo([]names.ModelTag{tag})
	tf.Must(err)
	fact("runs on", infos[0].Result.CloudTag, infos[0].Result.CloudRegion, infos[0].Result.CloudCredentialTag)
	for _, user := range infos[0].Result.Users {
		fact("user", user.UserName, user.Access)
	}
	pools, err := storage.NewClient(conn).ListPools(nil, nil)
	tf.Must(err)
	for _, pool := range pools {
		fact("pool", pool.Name, pool.Provider, pool.Attrs)
	}
	if status.Model.Type == "iaas" {
		keys, err := keymanager.NewClient(conn).ListKeys(ssh.FullKeys, "admin")
		tf.Must(err)
		fact("keys", slices.Sorted(slices.Values(keys[0].Result)))
		all, err := spaces.NewAPI(conn).ListSpaces()
		tf.Must(err)
		for _, space := range all {
			fact("space", space.Name)
			for _, subnet := range space.Subnets {
				fact("space", space.Name, "has", subnet.CIDR)
			}
		}
	}
	for name, offer := range tf.Juju.Offers(model) {
		for _, endpoint := range offer.Endpoints {
			fact("offer", name, offer.ApplicationName, endpoint.Name)
		}
		for _, user := range offer.Users {
			fact("offer", name, user.UserName, user.Access)
		}
	}
	for alias, remote := range status.RemoteApplications {
		url, err := canon.ParseOfferURL(remote.OfferURL)
		tf.Must(err)
		fact("consumes", url, "as", alias)
	}
	for _, relation := range status.Relations {
		if !strings.Contains(relation.Key, "remote-") { // the other model has the same relation
			fact("relation", relation.Key)
		}
	}
}

func annotationsOn(tf *harness.Test, model string, tag names.Tag) map[string]string {
	found, err := annotations.NewClient(tf.Juju.Conn(model)).Get([]string{tag.String()})
	tf.Must(err)
	maps.DeleteFunc(found[0].Annotations, func(key, _ string) bool { return strings.HasPrefix(key, "terraform-") })
	return found[0].Annotations
}

func applicationFacts(tf *harness.Test, model string, status *params.FullStatus, fact func(...any)) {
	resourceAPI, err := resources.NewClient(tf.Juju.Conn(model))
	tf.Must(err)
	for name, app := range status.Applications {
		fact(name, app.Charm, strings.TrimPrefix(app.CharmChannel, "latest/"), app.Base, len(app.Units), app.Scale)
		for _, sources := range app.ExposedEndpoints {
			slices.Sort(sources.ExposeToSpaces)
			slices.Sort(sources.ExposeToCIDRs)
		}
		fact(name, "is exposed", app.Exposed, app.ExposedEndpoints, "and bound", app.EndpointBindings)
		fact(name, tf.Juju.Constraints(model, name), tf.Juju.Config(model, name))
		listed, err := resourceAPI.ListResources([]string{name})
		tf.Must(err)
		for _, resource := range listed[0].Resources {
			if resource.Origin.String() == "upload" {
				fact(name, "resource", resource.Name, resource.Fingerprint)
			} else {
				fact(name, "resource", resource.Name, resource.Revision)
			}
		}
		if tf.Can(transport.ShowDirectives) {
			stores, err := application.NewClient(tf.Juju.Conn(model)).GetApplicationStorage(name)
			tf.Must(err)
			fact(name, "storage", stores.StorageConstraints)
		}
	}
}

func machineFacts(
	tf *harness.Test, model string, status *params.FullStatus, machines map[string]params.MachineStatus,
) (facts []string) {
	for id, machine := range machines {
		var units []string
		for name, app := range status.Applications {
			for _, unit := range app.Units {
				if unit.Machine == id {
					units = append(units, name)
				}
			}
		}
		// Juju adds an application's spaces to the constraints of some machines that it makes, and not of others.
		constraints := slices.DeleteFunc(strings.Fields(machine.Constraints), func(c string) bool {
			return strings.HasPrefix(c, "spaces=")
		})
		base := machine.Base.Name + "@" + strings.TrimSuffix(machine.Base.Channel, "/stable") // Juju 4 spells it both ways
		facts = append(facts, fmt.Sprint(base, constraints, annotationsOn(tf, model, names.NewMachineTag(id)),
			slices.Sorted(slices.Values(units)), machineFacts(tf, model, status, machine.Containers)))
	}
	return slices.Sorted(slices.Values(facts))
}
