package faultproxy

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/juju/juju/rpc/params"
	"golang.org/x/crypto/ssh"
)

// Juju4 poses as Juju 4.1-beta2. "Seen" marks what such a controller did, and "read" what its source says.
func Juju4() Persona {
	j := &juju4{}
	return Persona{
		ServerVersion: juju4Version,
		MaxVersions:   map[string]int{"AllWatcher": -1},
		OnlyVersions:  map[string]int{"MachineManager": 11, "ModelUpgrader": 2},
		http:          j.serveHTTP,
		differences: map[string]difference{
			"Application.AddUnits":                    j.addUnits,
			"Application.ApplicationsInfo":            j.applicationsInfo,
			"Application.Consume":                     j.consume,
			"Application.DestroyRelation":             j.destroyRelation,
			"Application.Deploy":                      j.deploy,
			"Application.DeployFromRepository":        j.deployFromRepository,
			"Application.DestroyApplication":          j.destroyApplication,
			"Application.SetCharm":                    j.setCharm,
			"Application.UpdateApplicationStorage":    j.updateApplicationStorage,
			"ApplicationOffers.ApplicationOffers":     j.applicationOffers,
			"ApplicationOffers.Offer":                 j.offer,
			"KeyManager.DeleteKeys":                   j.deleteKeys,
			"MachineManager.AddMachines":              j.addMachines,
			"MachineManager.DestroyMachineWithParams": j.sameAsMachineManager10,
			"MachineManager.ProvisioningScript":       j.sameAsMachineManager10,
			"ModelConfig.GetModelSecretBackend":       j.getModelSecretBackend,
			"ModelConfig.ModelGet":                    j.modelGet,
			"ModelConfig.ModelSet":                    j.modelSet,
			"ModelConfig.SetModelSecretBackend":       j.setModelSecretBackend,
			"ModelManager.CreateModel":                j.createModel,
			"ModelManager.DestroyModels":              j.destroyModels,
			"ModelUpgrader.UpgradeModel":              j.sameAsModelUpgrader1,
			"Resources.AddPendingResources":           j.addPendingResources,
			"Secrets.ListSecrets":                     j.listSecrets,
			"Secrets.RemoveSecrets":                   j.removeSecrets,
			"Storage.RemovePool":                      j.notYetAvailable,
			"Subnets.ListSubnets":                     j.listSubnets,
			"Storage.UpdatePool":                      j.notYetAvailable,
		},
	}
}

const juju4Version = "4.1-beta2"

type juju4 struct {
	// scheduled holds, by model, the removal of secrets that the next listing is the last to show.
	scheduled sync.Map
}

// passOn returns the controller's own response to these arguments.
func (*juju4) passOn(x *exchange, args any) (any, error) {
	var response json.RawMessage
	err := x.pass(args, &response)
	return response, err
}

// refuseItem answers a bulk call of one item.
func (*juju4) refuseItem(code, message string) (any, error) {
	return params.ErrorResults{Results: []params.ErrorResult{{Error: &params.Error{Code: code, Message: message}}}}, nil
}

// Seen: pools can be neither updated nor removed.
func (*juju4) notYetAvailable(*exchange) (any, error) {
	return nil, &wireError{"not yet available in " + juju4Version, params.CodeNotYetAvailable}
}

// Seen: version 11 takes the arguments of version 10.
func (*juju4) sameAsMachineManager10(x *exchange) (any, error) {
	var response json.RawMessage
	err := x.ask(x.Facade, 10, x.Method, x.Params, &response)
	return response, err
}

// Read: version 2 takes the arguments of version 1.
func (*juju4) sameAsModelUpgrader1(x *exchange) (any, error) {
	var response json.RawMessage
	err := x.ask(x.Facade, 1, x.Method, x.Params, &response)
	return response, err
}

// Read: a new model's config may not name a version, not even the controller's own.
func (j *juju4) createModel(x *exchange) (any, error) {
	var args params.ModelCreateArgs
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	if _, set := args.Config["agent-version"]; set {
		const refusal = "config attributes [agent-version] not valid because attributes not allowed in model config"
		return nil, &wireError{refusal, params.CodeNotValid}
	}
	return j.passOn(x, x.Params)
}

// Seen: disks are ignored, and a cloud's placement is refused.
func (*juju4) addMachines(x *exchange) (any, error) {
	var args params.AddMachines
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	for i, machine := range args.MachineParams {
		args.MachineParams[i].Disks = nil
		if p := machine.Placement; p != nil && (p.Scope == "model-uuid" || p.Scope == x.session.model) {
			return nil, fmt.Errorf("invalid model id %q", p.Directive)
		}
	}
	var reply params.AddMachinesResults
	err := x.ask(x.Facade, 10, x.Method, args, &reply)
	return reply, err
}

// Seen: a key goes by its SHA256 fingerprint, and an MD5 one succeeds and removes nothing.
func (j *juju4) deleteKeys(x *exchange) (any, error) {
	var args params.ModifyUserSSHKeys
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	var listed params.StringsResults
	everything := params.ListSSHKeys{Entities: params.Entities{Entities: []params.Entity{{Tag: args.User}}}, Mode: true}
	if err := x.ask(x.Facade, x.Version, "ListKeys", everything, &listed); err != nil {
		return nil, err
	}
	wanted := args.Keys
	args.Keys = nil
	for _, line := range listed.Results[0].Result {
		if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line)); err == nil && slices.Contains(wanted, ssh.FingerprintSHA256(key)) {
			args.Keys = append(args.Keys, ssh.FingerprintLegacyMD5(key))
		}
	}
	if len(args.Keys) == 0 {
		return params.ErrorResults{}, nil
	}
	return j.passOn(x, args)
}

// Seen: a model is refused as the owner.
func (j *juju4) listSecrets(x *exchange) (any, error) {
	var args params.ListSecretsArgs
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	if owner := args.Filter.OwnerTag; owner != nil && strings.HasPrefix(*owner, "model-") {
		return nil, &wireError{`secret owner tag kind "model" not valid`, params.CodeNotValid}
	}
	listed, err := j.passOn(x, args)
	if removal, ok := j.scheduled.LoadAndDelete(x.session.model); ok && err == nil {
		err = x.ask(x.Facade, x.Version, "RemoveSecrets", removal, nil)
	}
	return listed, err
}

// Seen: the removal is only scheduled. Here it follows the next listing, so that no test depends on a clock.
func (j *juju4) removeSecrets(x *exchange) (any, error) {
	if earlier, ok := j.scheduled.Swap(x.session.model, x.Params); ok {
		return j.passOn(x, earlier)
	}
	return params.ErrorResults{Results: make([]params.ErrorResult, 1)}, nil
}

// Seen: a name that is taken is refused, even for the same endpoints.
func (j *juju4) offer(x *exchange) (any, error) {
	var args params.AddApplicationOffers
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	wanted := args.Offers[0]
	var models params.ModelInfoResults
	err := x.ask("ModelManager", 10, "ModelInfo", params.Entities{Entities: []params.Entity{{Tag: wanted.ModelTag}}}, &models)
	if err != nil {
		return nil, err
	}
	if model := models.Results[0].Result; model != nil {
		url := fmt.Sprintf("%s/%s.%s", strings.TrimPrefix(model.OwnerTag, "user-"), model.Name, wanted.OfferName)
		var found params.ApplicationOffersResults
		if err := x.ask(x.Facade, x.Version, "ApplicationOffers", params.OfferURLs{OfferURLs: []string{url}}, &found); err != nil {
			return nil, err
		}
		if found.Results[0].Result != nil {
			return j.refuseItem(params.CodeBadRequest,
				fmt.Sprintf("offer %q already exists, updating offers is not supported", wanted.OfferName))
		}
	}
	return j.passOn(x, args)
}

// Seen: everyone@external is left out of an offer's users.
func (*juju4) applicationOffers(x *exchange) (any, error) {
	var reply params.ApplicationOffersResults
	err := x.pass(x.Params, &reply)
	for _, item := range reply.Results {
		if offer := item.Result; offer != nil {
			offer.Users = slices.DeleteFunc(offer.Users, func(u params.OfferUserDetails) bool { return u.UserName == "everyone@external" })
		}
	}
	return reply, err
}

// Read: a model's storage is destroyed whatever the request says.
func (j *juju4) destroyModels(x *exchange) (any, error) {
	var args params.DestroyModelsParams
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	for i := range args.Models {
		args.Models[i].DestroyStorage = new(true)
	}
	return j.passOn(x, args)
}

// Read: the secret backend is no part of the config.
func (*juju4) modelGet(x *exchange) (any, error) {
	var reply params.ModelConfigResults
	err := x.pass(x.Params, &reply)
	delete(reply.Config, "secret-backend")
	return reply, err
}

// Seen: authorized-keys is refused. Read: secret-backend has no effect.
func (j *juju4) modelSet(x *exchange) (any, error) {
	var args params.ModelSet
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	if _, set := args.Config["authorized-keys"]; set {
		return nil, errors.New(`config key ["authorized-keys"] not valid`)
	}
	delete(args.Config, "secret-backend")
	return nil, x.pass(args, nil)
}

// Read: the secret backend has two calls of its own.
func (*juju4) getModelSecretBackend(x *exchange) (any, error) {
	var reply params.ModelConfigResults
	err := x.ask(x.Facade, x.Version, "ModelGet", nil, &reply)
	name := fmt.Sprint(reply.Config["secret-backend"].Value)
	if name == "internal" { // as in a machine model
		name = "auto"
	}
	return params.StringResult{Result: name}, err
}

// Seen: the default backend goes only by the name "auto".
func (*juju4) setModelSecretBackend(x *exchange) (any, error) {
	var args map[string]any
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	if args["secret-backend-name"] == "internal" {
		return params.ErrorResult{Error: &params.Error{Message: `secret backend name "internal" not valid`}}, nil
	}
	set := params.ModelSet{Config: map[string]any{"secret-backend": args["secret-backend-name"]}}
	return params.ErrorResult{}, x.ask(x.Facade, x.Version, "ModelSet", set, nil)
}

// Seen: a subnet has no life.
func (*juju4) listSubnets(x *exchange) (any, error) {
	var reply params.ListSubnetsResults
	err := x.pass(x.Params, &reply)
	for i := range reply.Results {
		reply.Results[i].Life = ""
	}
	return reply, err
}
