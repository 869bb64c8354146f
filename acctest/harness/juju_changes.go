package harness

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/juju/juju/api/base"
	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/applicationoffers"
	"github.com/juju/juju/api/client/cloud"
	"github.com/juju/juju/api/client/modelmanager"
	"github.com/juju/juju/api/client/usermanager"
	jujucloud "github.com/juju/juju/cloud"
	"github.com/juju/juju/core/constraints"
	"github.com/juju/juju/core/crossmodel"
	coremodel "github.com/juju/juju/core/model"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/harness/admin"
)

// These change the controller behind Terraform's back. Removals return once
// the object has gone.

// User is a local user of the controller.
type User struct{ Name, Password string }

// AddUser makes a user who can only log in. Take the name from Test.Name.
func (j *Juju) AddUser(name string) User {
	j.t.Helper()
	user := User{Name: name, Password: rand.Text()}
	_, _, err := usermanager.NewClient(j.Controller()).AddUser(name, "", user.Password)
	j.must(err)
	return user
}

// Grant gives a user "read", "write" or "admin" access to a model.
func (j *Juju) Grant(model string, user User, access string) {
	j.t.Helper()
	j.must(modelmanager.NewClient(j.Controller()).GrantModel(user.Name, access, j.UUID(model)))
}

// AddModel makes a model, "name" or "owner/name", on the machine cloud or else on Kubernetes, and returns its UUID.
func (j *Juju) AddModel(name string) string {
	j.t.Helper()
	return j.addModel(name, j.controller.anyCloud())
}

// AddKubernetesModel is AddModel on the Kubernetes cloud.
func (j *Juju) AddKubernetesModel(name string) string {
	j.t.Helper()
	return j.addModel(name, j.controller.kubernetesCloud)
}

func (j *Juju) addModel(name, cloudName string) string {
	j.t.Helper()
	owner := j.Admin.Account.Username
	credentials, err := cloud.NewClient(j.Controller()).UserCredentials(names.NewUserTag(owner), names.NewCloudTag(cloudName))
	j.must(err)
	var credential names.CloudCredentialTag
	if i := slices.IndexFunc(credentials, func(c names.CloudCredentialTag) bool { return !strings.HasPrefix(c.Name(), Prefix) }); i >= 0 {
		credential = credentials[i]
	}
	if otherOwner, bare, found := strings.Cut(name, "/"); found {
		owner, name, credential = otherOwner, bare, j.copyCredential(credential, otherOwner)
	}
	var uuid string
	j.Eventually("model "+name+" is made", func() bool {
		model, err := modelmanager.NewClient(j.Controller()).CreateModel(name, owner, cloudName, "", credential, nil)
		switch {
		case err != nil && strings.Contains(err.Error(), "transaction aborted"):
			return false // it lost to another test's model
		case err != nil && strings.Contains(err.Error(), "Failed to perform spaces discovery"):
			j.DestroyModel(owner + "/" + name) // Juju 4 met another test's network interface as LXD renamed it
			return false
		}
		j.must(err)
		uuid = model.UUID
		return true
	})
	// Juju 4 makes the caller the model's admin, and earlier versions its owner.
	if caller := j.Admin.Account.Username; owner != caller && admin.IsJuju4(j.Controller()) {
		j.Grant(uuid, User{Name: owner}, "admin")
		j.must(modelmanager.NewClient(j.Controller()).RevokeModel(caller, "read", uuid))
	}
	return uuid
}

// copyCredential gives a user their own copy of one of the administrator's credentials.
func (j *Juju) copyCredential(tag names.CloudCredentialTag, user string) names.CloudCredentialTag {
	j.t.Helper()
	client := cloud.NewClient(j.Controller())
	contents, err := client.CredentialContents(tag.Cloud().Id(), tag.Name(), true)
	j.must(err)
	j.mustItem(contents[0].Error)
	content := contents[0].Result.Content
	copied := names.NewCloudCredentialTag(tag.Cloud().Id() + "/" + user + "/" + tag.Name())
	j.must(client.AddCredential(copied.String(), jujucloud.NewCredential(jujucloud.AuthType(content.AuthType), content.Attributes)))
	return copied
}

// DestroyModel destroys a model, by force.
func (j *Juju) DestroyModel(model string) {
	j.t.Helper()
	uuid := j.UUID(model)
	j.must(j.Admin.DestroyModel(uuid))
	j.Eventually("model "+model+" has gone", func() bool { return !j.HasModel(uuid) })
}

// StartRemovingApplication asks for a removal, and does not wait for it.
func (j *Juju) StartRemovingApplication(model, name string) {
	j.t.Helper()
	results, err := j.applications(model).DestroyApplications(application.DestroyApplicationsParams{
		Applications: []string{name}, DestroyStorage: true,
	})
	j.must(err)
	j.mustItem(results[0].Error)
}

// RemoveApplication removes an application and its storage.
func (j *Juju) RemoveApplication(model, name string) {
	j.t.Helper()
	j.StartRemovingApplication(model, name)
	j.Eventually(name+" has gone", func() bool { return !slices.Contains(j.Applications(model), name) })
}

// Scale gives an application n units, and waits for them. On machines the newest go first.
func (j *Juju) Scale(model, name string, n int) {
	j.t.Helper()
	client := j.applications(model)
	switch units := j.Units(model, name); {
	case j.Status(model).Model.Type == string(coremodel.CAAS):
		_, err := client.ScaleApplication(application.ScaleApplicationParams{ApplicationName: name, Scale: n})
		j.must(err)
	case n > len(units):
		_, err := client.AddUnits(application.AddUnitsParams{ApplicationName: name, NumUnits: n - len(units)})
		j.must(err)
	case n < len(units):
		results, err := client.DestroyUnits(application.DestroyUnitsParams{Units: units[n:], DestroyStorage: true})
		j.must(err)
		for _, result := range results {
			j.mustItem(result.Error)
		}
	}
	j.AwaitUnits(model, name, n)
}

// StartRemovingMachine asks for the removal of an empty machine, and does not wait for it.
func (j *Juju) StartRemovingMachine(model, id string) {
	j.t.Helper()
	args := params.DestroyMachinesParams{MachineTags: []string{names.NewMachineTag(id).String()}}
	var reply params.DestroyMachineResults
	j.callMachineManager(model, "DestroyMachineWithParams", args, &reply)
	j.mustItem(reply.Results[0].Error)
}

// AddMachine adds a machine, and returns its ID.
func (j *Juju) AddMachine(model string, machine params.AddMachineParams) string {
	j.t.Helper()
	var reply params.AddMachinesResults
	j.callMachineManager(model, "AddMachines", params.AddMachines{MachineParams: []params.AddMachineParams{machine}}, &reply)
	j.mustItem(reply.Machines[0].Error)
	return reply.Machines[0].Machine
}

func (j *Juju) callMachineManager(model, method string, args, reply any) {
	j.t.Helper()
	conn := j.Conn(model)
	// Juju 4 has only version 11, which Juju 3's client does not know, and which takes the same arguments.
	j.must(conn.APICall("MachineManager", cmp.Or(conn.BestFacadeVersion("MachineManager"), 11), "", method, args, reply))
}

// SetConfig sets options of an application.
func (j *Juju) SetConfig(model, name string, config map[string]string) {
	j.t.Helper()
	j.must(j.applications(model).SetConfig(coremodel.GenerationMaster, name, "", config))
}

// SetConstraints replaces an application's constraints.
func (j *Juju) SetConstraints(model, name, text string) {
	j.t.Helper()
	value, err := constraints.Parse(text)
	j.must(err)
	j.must(j.applications(model).SetConstraints(name, value))
}

// Relate integrates two sides, each "db" or "db:endpoint".
func (j *Juju) Relate(model, one, other string) {
	j.t.Helper()
	_, err := j.applications(model).AddRelation([]string{one, other}, nil)
	j.must(err)
}

// Consume adds an offer to a model, and returns its name there. That is alias, unless the model had the offer already
// and is on Juju 4. The URL may start with the controller's name, as Juju's CLI writes it.
func (j *Juju) Consume(model, url, alias string) string {
	j.t.Helper()
	local, err := crossmodel.ParseOfferURL(url)
	j.must(err)
	details, err := applicationoffers.NewClient(j.Controller()).GetConsumeDetails(local.AsLocal().String())
	j.must(err)
	details.Offer.OfferURL = url
	_, err = j.applications(model).Consume(crossmodel.ConsumeApplicationArgs{
		Offer: *details.Offer, Macaroon: details.Macaroon, ApplicationAlias: alias,
	})
	j.must(err)
	consumed := j.Status(model).RemoteApplications
	if _, added := consumed[alias]; !added {
		for name, remote := range consumed {
			if remote.OfferURL == url && remote.Status.Status != "terminated" {
				return name
			}
		}
	}
	return alias
}

// RemoveRelation removes the relation between two sides.
func (j *Juju) RemoveRelation(model, one, other string) {
	j.t.Helper()
	j.must(j.applications(model).DestroyRelation(nil, nil, one, other))
	j.Eventually("the relation has gone", func() bool { return !j.Related(model, one, other) })
}

// RemoveOffer removes an offer, by force.
func (j *Juju) RemoveOffer(url string) {
	j.t.Helper()
	j.must(applicationoffers.NewClient(j.Controller()).DestroyOffers(true, url))
}

// mustItem exists because a nil *params.Error is not a nil error.
func (j *Juju) mustItem(err *params.Error) {
	j.t.Helper()
	if err != nil {
		j.must(err)
	}
}

// removeModels starts the removal of the test's models, and does not wait for it.
func (j *Juju) removeModels() {
	models, err := j.Admin.Models()
	j.must(err)
	for _, model := range models {
		if !strings.HasPrefix(model.Name, j.prefix) {
			continue
		}
		if sandbox := j.controller.sandbox; sandbox != nil {
			j.must(errors.Join(sandbox.SetAgentDelay(model.Name, 0), sandbox.ResumeAgents(model.Name)))
		}
		if err := j.Admin.DestroyModel(model.UUID); err != nil && j.HasModel(model.UUID) {
			j.t.Logf("model %s is left behind: %v", model.Name, err)
		}
	}
}

// removeUsers spares a sandbox the work, since it is thrown away.
func (j *Juju) removeUsers() {
	if j.controller.sandbox != nil || !j.controller.superuser {
		return
	}
	client := usermanager.NewClient(j.Controller())
	users, err := j.Admin.Users()
	j.must(err)
	for _, user := range users {
		if strings.HasPrefix(user.Username, j.prefix) {
			j.Eventually("user "+user.Username+" is removed", func() bool {
				models, err := j.Admin.Models()
				j.must(err)
				if slices.ContainsFunc(models, func(m base.UserModel) bool { return m.Owner == user.Username }) {
					return false // Juju 4 never finishes destroying a model whose owner has gone, with their credential.
				}
				err = client.RemoveUser(user.Username)
				// While the user's model is being destroyed, Juju 4 keeps its admin, and Juju 2.9 contends with the removal.
				if params.IsCodeExcessiveContention(err) || err != nil && strings.Contains(err.Error(), "without an admin user") {
					return false
				}
				j.must(err)
				return true
			})
		}
	}
}
