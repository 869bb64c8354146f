package juju

import (
	"context"
	"errors"
	"strconv"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/clientstore"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_credential"] = resourceCredential }

// The attributes that say where a credential is kept.
const (
	inController = "controller_credential"
	inClient     = "client_credential"
)

var credentialPlaces = []string{inController, inClient}

func resourceCredential() *resource {
	return &resource{
		Kind: "credential", Name: nameAt("name"),
		Description: "One of the user's credentials for a cloud, kept on the controller, in Juju's client store, or in both. " +
			"Juju refuses to remove one that a model uses, and refuses a change that such a model could not work with.",
		Schema: attributes{
			"name": text("The credential's name.", required, replaces, checkedBy(canon.CredentialName)),
			"cloud": blockList("The cloud that it is for.", attributes{
				"name": text("The cloud's name.", required, checkedBy(canon.CloudName)),
			}, exactly(1), replaces),
			"auth_type":  text("One of the cloud's auth types, such as `userpass` or `certificate`.", required, notEmpty),
			"attributes": textMap("The attributes that the auth type needs. The controller does not show any others, so a change to them made elsewhere goes unnoticed.", optional, sensitive),
			inController: boolean("Keeps the credential on the controller. The default is true.", optional, computed),
			inClient: boolean("Keeps the credential in `credentials.yaml` of Juju's client store, on the machine that runs Terraform. "+
				"The default is false.", optional, computed),
		},
		Validate: validateCredential, Plan: planCredential, Check: checkCredential,
		Create: func(ctx context.Context, op *operation) error { return changeCredential(ctx, op, op.State) },
		Read:   readCredential, Update: updateCredential, Delete: deleteCredential, Import: importCredential,
	}
}

func credentialNameOf(object shim.Value) client.CredentialName {
	return client.CredentialName{Cloud: object.At("cloud.0.name").String(), Name: object.At("name").String()}
}

func (op *operation) credentialStore(place string) client.CredentialStore {
	if place == inClient {
		return client.ClientCredentials()
	}
	return op.run.controller.Credentials()
}

func validateCredential(op *operation) error {
	if onController := op.Config.At(inController); !onController.Null() && onController.Blank() && op.Config.At(inClient).Blank() {
		return at(inController, errors.New("controller_credential or client_credential must be true, or the credential is kept nowhere"))
	}
	if op.Config.At(inClient).Bool() {
		return at(inClient, clientstore.CheckCredential(op.text("name"), op.Config.At("attributes").Keys()))
	}
	return nil
}

func planCredential(_ context.Context, op *operation) error {
	for _, place := range credentialPlaces {
		if op.Config.At(place).Null() {
			op.Set(place, place == inController)
		}
	}
	if op.Prior.Null() {
		return nil
	}
	op.planMap("attributes", mapRules{})
	if op.Changes(credentialPlaces...) {
		op.Set("id", shim.Unknown)
	}
	if op.Prior.At(inController).Bool() && op.run.notes.has(fact{what: cloudReplaced, name: credentialNameOf(op.Prior).Cloud}) {
		op.Replace("id")
	}
	return nil
}

func checkCredential(ctx context.Context, op *operation) error {
	if !op.Prior.Null() || !op.State.At("name").Known() || !op.State.At("cloud").Known() {
		return nil
	}
	name := credentialNameOf(op.State)
	for _, place := range credentialPlaces {
		if !op.State.At(place).Bool() {
			continue
		}
		if _, err := op.credentialStore(place).Get(ctx, name); err == nil {
			op.warnTaken(name.ID(place == inClient, place == inController))
		} else if !client.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// storeCredentialPlace records whether one place has the credential. With none, there is no object.
func storeCredentialPlace(op *operation, place string, kept bool) {
	op.Set(place, kept)
	op.setID()
	if local, remote := op.State.At(inClient).Bool(), op.State.At(inController).Bool(); local || remote {
		op.setID(credentialNameOf(op.State).ID(local, remote))
	}
}

// changeCredential writes the new copies before it removes an old one, and records each as it goes.
func changeCredential(ctx context.Context, op *operation, planned shim.Value) error {
	name := credentialNameOf(planned)
	credential := client.Credential{AuthType: planned.At("auth_type").String(), Attributes: planned.At("attributes").Map()}
	differs := !planned.At("auth_type").Same(op.Prior.At("auth_type")) || !planned.At("attributes").Same(op.Prior.At("attributes"))
	op.Keep(credentialPlaces...)
	if planned.At(inClient).Bool() && !op.Prior.At(inClient).Bool() {
		// Whatever is wrong with the file shows before the controller changes.
		if _, err := client.ClientCredentials().Get(ctx, name); err == nil {
			return &client.AlreadyExistsError{Kind: "client credential", Name: name.Name, ID: name.ID(true, false)}
		} else if !client.IsNotFound(err) {
			return at(inClient, err)
		}
	}
	for _, place := range credentialPlaces {
		var err error
		switch had := op.Prior.At(place).Bool(); {
		case !planned.At(place).Bool():
			continue
		case !had:
			err = op.credentialStore(place).Add(ctx, name, credential)
		case differs:
			err = op.credentialStore(place).Put(ctx, name, credential)
		}
		if err == nil || client.IsUnconfirmed(err) {
			storeCredentialPlace(op, place, true)
		}
		if err != nil {
			return err
		}
	}
	op.SetExactly("auth_type", planned.At("auth_type"))
	op.SetExactly("attributes", planned.At("attributes"))
	for _, place := range credentialPlaces {
		if planned.At(place).Bool() {
			continue
		}
		if op.Prior.At(place).Bool() {
			if err := op.credentialStore(place).Remove(ctx, name); err != nil {
				return at(place, err)
			}
		}
		storeCredentialPlace(op, place, false)
	}
	return nil
}

func updateCredential(op *operation) []step {
	planned := op.State
	return op.selfRecording("id auth_type attributes "+inController+" "+inClient, func(ctx context.Context) error {
		return changeCredential(ctx, op, planned)
	})
}

// readCredential shows a copy that has gone as its place being false, and the difference of either copy.
func readCredential(ctx context.Context, op *operation) error {
	stored, name := op.State, credentialNameOf(op.State)
	for _, place := range credentialPlaces {
		if !stored.At(place).Bool() {
			op.Set(place, false)
			continue
		}
		credential, err := op.credentialStore(place).Get(ctx, name)
		if err != nil && (op.importing || !client.IsNotFound(err)) {
			return err
		}
		storeCredentialPlace(op, place, err == nil)
		if err != nil {
			continue
		}
		if credential.AuthType != stored.At("auth_type").String() {
			op.Set("auth_type", credential.AuthType)
		}
		live := plainValues(credential.Attributes)
		for key, value := range stored.At("attributes").Map() {
			if _, shown := live[key]; !shown && place == inController {
				live[key] = liveValue{Text: value} // the controller hides keys that the cloud's type does not define
			}
		}
		if op.importing {
			op.Set("attributes", credential.Attributes)
		} else if op.State.At("attributes").Same(stored.At("attributes")) {
			op.readMap("attributes", live)
		}
	}
	return nil
}

func deleteCredential(ctx context.Context, op *operation) error {
	for _, place := range credentialPlaces {
		if op.State.At(place).Bool() {
			if err := op.credentialStore(place).Remove(ctx, credentialNameOf(op.State)); err != nil {
				return err
			}
		}
	}
	return nil
}

func importCredential(_ context.Context, op *operation, id string) error {
	const form = "NAME:CLOUD:CLIENT:CONTROLLER"
	parts, err := splitID(id, form)
	if err == nil {
		local, localErr := strconv.ParseBool(parts[2])
		remote, remoteErr := strconv.ParseBool(parts[3])
		if localErr == nil && remoteErr == nil && (local || remote) {
			op.Set("name", parts[0])
			op.Set("cloud", []shim.Object{{"name": parts[1]}})
			op.Set(inClient, local)
			op.Set(inController, remote)
			return nil
		}
	}
	return malformedID(id, form+", where the last two are true or false and not both false")
}
