package juju

import (
	"context"
	"errors"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/clientstore"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

// The attributes that say where a credential is kept.
const (
	inController = "controller_credential"
	inClient     = "client_credential"
)

var credentialPlaces = []string{inController, inClient}

func resourceCredential() shim.Resource {
	r := &lifecycle.Resource{
		Kind: "credential", Name: lifecycle.NameFrom("name"), UniqueName: true, IsLocal: isOnlyInClient,
		InPlace: lifecycle.InPlace{Attributes: []string{"cloud"}},
	}
	return r.Define(&schema.Resource{
		Description: "A cloud credential of the provider's user. It is stored on the controller, in the Juju CLI's local " +
			"files, or in both. While a model uses the credential, Juju refuses to remove it, and refuses a change that " +
			"would not work for that model.",

		CreateWithoutTimeout: r.Create(resourceCredentialCreate),
		ReadWithoutTimeout:   r.Read(resourceCredentialRead),
		UpdateWithoutTimeout: r.Update(resourceCredentialUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceCredentialDelete),
		Importer:             r.Importer(resourceCredentialImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateCredential),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:  []lifecycle.Func{planCredential},
			Check: checkCredential,
		}),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.CredentialName),
				Description:      "The credential's name. A change replaces the resource.",
			},
			"cloud": {
				Type:        schema.TypeList,
				Required:    true,
				ForceNew:    true,
				MinItems:    1,
				MaxItems:    1,
				Description: "The cloud that the credential is for. A change replaces the resource.",
				Elem: &schema.Resource{Schema: map[string]*schema.Schema{
					"name": {
						Type:             schema.TypeString,
						Required:         true,
						ValidateDiagFunc: lifecycle.ValidateWith(canon.CloudName),
						Description:      "The cloud's name.",
					},
				}},
			},
			"auth_type": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateNotEmpty,
				Description:      "One of the cloud's auth types, such as `userpass` or `certificate`.",
			},
			"attributes": {
				Type:      schema.TypeMap,
				Optional:  true,
				Sensitive: true,
				Elem:      &schema.Schema{Type: schema.TypeString},
				Description: "The attributes that `auth_type` requires, such as `username` and `password` for `userpass`. " +
					"The controller does not return any other attributes, so changes made to those outside Terraform are not " +
					"detected.",
			},
			inController: {
				Type:        schema.TypeBool,
				Optional:    true,
				Computed:    true,
				Description: "Whether to store the credential on the controller. The default is true.",
			},
			inClient: {
				Type:     schema.TypeBool,
				Optional: true,
				Computed: true,
				Description: "Whether to store the credential in the Juju CLI's `credentials.yaml`, on the machine that runs " +
					"Terraform. The default is false.",
			},
		},
	})
}

// resourceCredentialCreate runs the update steps. They set the ID as soon as the controller or the client store has the
// credential, so that a Create that fails halfway stays in the state.
func resourceCredentialCreate(ctx context.Context, op *lifecycle.Operation) error {
	return op.RunSteps(ctx, resourceCredentialUpdate())
}

// resourceCredentialRead reads the controller's copy and the client store's. It sets the attribute of a missing copy to false,
// and stores the values of whichever copy differs from the state.
func resourceCredentialRead(ctx context.Context, op *lifecycle.Operation) error {
	stored, name := op.NewState, credentialNameOf(op.NewState)
	for _, place := range credentialPlaces {
		if !stored.At(place).AsBool() {
			op.Set(place, false)
			continue
		}
		credential, err := credentialStore(op, place).Get(ctx, name)
		if err != nil && (op.Importing || !client.IsNotFound(err)) {
			return err
		}
		storeCredentialPlace(op, place, err == nil)
		if err != nil {
			continue
		}
		if credential.AuthType != stored.At("auth_type").AsString() {
			op.Set("auth_type", credential.AuthType)
		}
		live := lifecycle.PlainValues(credential.Attributes)
		for key, value := range stored.At("attributes").Map() {
			if _, shown := live[key]; !shown && place == inController {
				live[key] = lifecycle.RemoteValue{Text: value} // the controller hides keys that the cloud's type does not define
			}
		}
		if op.Importing {
			op.Set("attributes", credential.Attributes)
		} else if op.NewState.At("attributes").Equivalent(stored.At("attributes")) {
			op.ReadMap("attributes", live)
		}
	}
	return nil
}

// resourceCredentialUpdate writes the new copy before it removes an old one.
func resourceCredentialUpdate() []lifecycle.Step {
	return []lifecycle.Step{
		lifecycle.UpdateStep(checkClientStore, inClient),
		lifecycle.UpdateStep(writeCredential, "id", "auth_type", "attributes", inController, inClient),
		lifecycle.UpdateStep(removeOldCredential, "id", inController, inClient),
	}
}

func resourceCredentialDelete(ctx context.Context, op *lifecycle.Operation) error {
	for _, place := range credentialPlaces {
		if op.NewState.At(place).AsBool() {
			if err := credentialStore(op, place).Remove(ctx, credentialNameOf(op.NewState)); err != nil {
				return err
			}
		}
	}
	return nil
}

func resourceCredentialImport(_ context.Context, op *lifecycle.Operation, id string) error {
	const form = "NAME:CLOUD:CLIENT:CONTROLLER"
	parts, err := lifecycle.SplitID(id, form)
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
	return lifecycle.MalformedIDError(id, form+", where CLIENT and CONTROLLER are true or false and say where the credential "+
		"is stored; at least one must be true")
}

func credentialNameOf(object shim.Value) client.CredentialName {
	return client.CredentialName{Cloud: object.At("cloud.0.name").AsString(), Name: object.At("name").AsString()}
}

func credentialStore(op *lifecycle.Operation, place string) client.CredentialStore {
	if place == inClient {
		return client.ClientCredentials()
	}
	return op.Meta.Controller.Credentials()
}

func validateCredential(op *lifecycle.Operation) error {
	onController := op.Config.At(inController)
	if onController.IsSet() && !onController.AsBool() && op.Config.At(inClient).IsEmpty() {
		return lifecycle.AttributeError(inController,
			errors.New("controller_credential or client_credential must be true, or the credential would not be stored anywhere"))
	}
	if op.Config.At(inClient).AsBool() {
		return lifecycle.AttributeError(inClient,
			clientstore.CheckCredential(op.GetString("name"), op.Config.At("attributes").Keys()))
	}
	return nil
}

func planCredential(_ context.Context, op *lifecycle.Operation) error {
	for _, place := range credentialPlaces {
		if op.Config.At(place).IsNull() {
			op.Set(place, place == inController)
		}
	}
	if op.PriorState.IsNull() {
		return nil
	}
	if op.Imported() && op.Config.At("attributes").IsNull() { // generated config leaves sensitive values out
		op.UsePrior("attributes")
	} else {
		op.PlanMap("attributes", lifecycle.MapRules{})
	}
	if op.HasChange(credentialPlaces...) {
		op.Set("id", shim.Unknown)
	}
	if op.PriorState.At(inController).AsBool() && op.Meta.Planned.ReplacedClouds.Has(credentialNameOf(op.PriorState).Cloud) {
		op.ForceNew("id")
	}
	return nil
}

func checkCredential(ctx context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() || !op.NewState.At("name").IsWhollyKnown() || !op.NewState.At("cloud").IsWhollyKnown() {
		return nil
	}
	name := credentialNameOf(op.NewState)
	for _, place := range credentialPlaces {
		if !op.NewState.At(place).AsBool() {
			continue
		}
		if _, err := credentialStore(op, place).Get(ctx, name); err == nil {
			op.WarnAlreadyExists(name.ID(place == inClient, place == inController))
		} else if !client.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// storeCredentialPlace records whether one place has the credential. With none, there is no object.
func storeCredentialPlace(op *lifecycle.Operation, place string, kept bool) {
	op.Set(place, kept)
	op.ClearID()
	if local, remote := op.NewState.At(inClient).AsBool(), op.NewState.At(inController).AsBool(); local || remote {
		op.SetID(credentialNameOf(op.NewState).ID(local, remote))
	}
}

// checkClientStore finds what is wrong with the client store's file before the controller changes.
func checkClientStore(ctx context.Context, op *lifecycle.Operation) error {
	if !op.NewState.At(inClient).AsBool() {
		return nil
	}
	name := credentialNameOf(op.NewState)
	_, err := credentialStore(op, inClient).Get(ctx, name)
	switch {
	case err == nil:
		return &client.AlreadyExistsError{Kind: "client credential", Name: name.Name, ID: name.ID(true, false)}
	case client.IsNotFound(err):
		return nil
	}
	return err
}

func writeCredential(ctx context.Context, op *lifecycle.Operation) error {
	name := credentialNameOf(op.NewState)
	credential := client.Credential{AuthType: op.GetString("auth_type"), Attributes: op.NewState.At("attributes").Map()}
	has := map[string]bool{inController: op.PriorState.At(inController).AsBool(), inClient: op.PriorState.At(inClient).AsBool()}
	for _, place := range credentialPlaces {
		var err error
		switch {
		case !op.NewState.At(place).AsBool():
			continue
		case !has[place]:
			err = credentialStore(op, place).Add(ctx, name, credential)
		case op.HasChange("auth_type", "attributes"):
			err = credentialStore(op, place).Put(ctx, name, credential)
		}
		if err == nil || client.IsUnconfirmed(err) {
			has[place] = true
			op.SetPartial(place, true)
			op.SetPartial("id", name.ID(has[inClient], has[inController]))
		}
		if err != nil {
			return err
		}
	}
	op.SetID(name.ID(op.NewState.At(inClient).AsBool(), op.NewState.At(inController).AsBool()))
	return nil
}

func removeOldCredential(ctx context.Context, op *lifecycle.Operation) error {
	for _, place := range credentialPlaces {
		if op.PriorState.At(place).AsBool() && !op.NewState.At(place).AsBool() {
			return lifecycle.AttributeError(place, credentialStore(op, place).Remove(ctx, credentialNameOf(op.NewState)))
		}
	}
	return nil
}

func isOnlyInClient(object shim.Value) bool { return !object.At(inController).AsBool() }
