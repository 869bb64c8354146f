package faultproxy

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	jimmparams "github.com/canonical/jimm-go-sdk/v3/api/params"
	"github.com/juju/juju/rpc/params"
)

// JAAS is JIMM before one controller, which it knows as both "east" and "west". A service account is one of the controller's
// users: its client ID is the user's name, and its secret the password. The Persona holds what JIMM keeps in its own
// database, so give each Proxy a new one.
//
// "Seen" is with JIMM 3.1.12. "Read" is in the source of that release, and "read later" in that of 2025 and 2026.
func JAAS() Persona {
	j := &jaas{grants: map[grantee]levelSet{}, defaults: map[string]map[string]any{}}
	return Persona{differences: map[string]difference{
		// Read: JIMM takes no password, and has no local users.
		"Admin.Login":         jaasRefusal(params.CodeNotSupported, "JIMM does not support login from old clients"),
		"UserManager.AddUser": jaasRefusal(params.CodeUnauthorized, "unauthorized"),

		"Admin.LoginWithClientCredentials":        jaasLogin,
		"ApplicationOffers.Offer":                 j.offer,
		"ApplicationOffers.ListApplicationOffers": jaasListOffers,
		"ApplicationOffers.ModifyOfferAccess":     j.modifyOfferAccess,
		"Cloud.AddCloud":                          jaasAddCloud,
		"Cloud.UpdateCloud":                       jaasUpdateCloud,
		"JIMM.AddModelToController":               j.addModelToController,
		"JIMM.ListControllers":                    jaasListControllers,
		"ModelManager.CreateModel":                j.createModel,
		"ModelManager.ListModelSummaries":         jaasListModelSummaries,
		"ModelManager.ModifyModelAccess":          j.modifyModelAccess,
		"ModelManager.SetModelDefaults":           j.setModelDefaults,
		"ModelManager.UnsetModelDefaults":         j.unsetModelDefaults,
	}}
}

// jaas is JIMM's own database.
type jaas struct {
	mu       sync.Mutex
	grants   map[grantee]levelSet
	defaults map[string]map[string]any // by cloud tag
}

// Read: the facades of a login to JIMM itself.
var jaasFacades = []facadeVersions{
	{"ApplicationOffers", []int{4}}, {"Cloud", []int{7}}, {"Controller", []int{11}}, {"JIMM", []int{4}},
	{"ModelManager", []int{9}}, {"ModelSummaryWatcher", []int{1}}, {"Pinger", []int{1}}, {"UserManager", []int{3}},
}

var jaasControllers = []string{"east", "west"}

const (
	// jaasOldestVersion belongs to a third controller, which has none of the test's models.
	jaasOldestVersion = "3.3.0"
	jaasModelManager  = 9
)

func jaasRefusal(code, message string) difference {
	return func(*exchange) (any, error) { return nil, &wireError{message, code} }
}

// jaasResult is the reply to a bulk call of one item, which is all that the provider sends.
func jaasResult(failure *params.Error) params.ErrorResults {
	return params.ErrorResults{Results: []params.ErrorResult{{Error: failure}}}
}

// Seen: a login by client credentials, and the error for a removed model. Read: a model's login is its controller's own
// reply, while JIMM's has its own facades, the version of its oldest controller, and its own words for access.
func jaasLogin(x *exchange) (any, error) {
	var account Login
	if err := json.Unmarshal(x.Params, &account); err != nil {
		return nil, err
	}
	var result map[string]any
	err := x.ask("Admin", 3, "Login",
		params.LoginRequest{AuthTag: "user-" + account.ClientID, Credentials: account.ClientSecret, ClientVersion: "3.6.0"}, &result)
	if refusal, ok := errors.AsType[*wireError](err); ok && refusal.Code == params.CodeModelNotFound {
		return nil, &wireError{"model not found", params.CodeNotFound}
	}
	if err != nil || x.session.model != Controller {
		return result, err
	}
	result["facades"], result["server-version"] = jaasFacades, jaasOldestVersion
	if user, ok := result["user-info"].(map[string]any); ok {
		user["controller-access"] = map[any]string{"superuser": "administrator"}[user["controller-access"]]
	}
	return result, nil
}

// Seen: an offer needs an owner. Read: a URL that exists is refused, and everyone may read a new offer.
func (j *jaas) offer(x *exchange) (any, error) {
	var args params.AddApplicationOffers
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	offer := args.Offers[0]
	if offer.OwnerTag == "" {
		return jaasResult(&params.Error{Code: params.CodeBadRequest, Message: `"" is not a valid tag`}), nil
	}
	var models params.ModelInfoResults
	err := x.ask("ModelManager", jaasModelManager, "ModelInfo", params.Entities{Entities: []params.Entity{{Tag: offer.ModelTag}}}, &models)
	if err != nil {
		return nil, err
	}
	model := models.Results[0].Result
	if model == nil {
		return jaasResult(&params.Error{Code: params.CodeNotFound, Message: "model not found"}), nil
	}
	url := fmt.Sprintf("%s/%s.%s", strings.TrimPrefix(model.OwnerTag, "user-"), model.Name, offer.OfferName)
	var existing params.ApplicationOffersResults
	if err := x.ask(x.Facade, x.Version, "ApplicationOffers", params.OfferURLs{OfferURLs: []string{url}}, &existing); err != nil {
		return nil, err
	}
	if existing.Results[0].Result != nil {
		return jaasResult(&params.Error{
			Code: params.CodeAlreadyExists, Message: fmt.Sprintf("offer %s already exists, please use a different name", url),
		}), nil
	}
	j.resetOfferGrants(url)
	var result params.ErrorResults
	return &result, x.pass(x.Params, &result)
}

// Read: JIMM looks for the model in its own database first.
func jaasListOffers(x *exchange) (any, error) {
	var result json.RawMessage
	err := x.pass(x.Params, &result)
	if refusal, ok := errors.AsType[*wireError](err); ok && refusal.Code == params.CodeNotFound {
		return nil, &wireError{"model not found", params.CodeNotFound}
	}
	return result, err
}

// Read: the summaries come from JIMM's database, which keeps a model until its controller has lost the last of it.
func jaasListModelSummaries(x *exchange) (any, error) {
	var args params.ModelSummariesRequest
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	var list params.UserModelList
	err := x.ask(x.Facade, x.Version, "ListModels", params.Entity{Tag: args.UserTag}, &list)
	var result params.ModelSummaryResults
	for _, m := range list.UserModels {
		summary := &params.ModelSummary{Name: m.Name, UUID: m.UUID, Type: m.Type, OwnerTag: m.OwnerTag}
		result.Results = append(result.Results, params.ModelSummaryResult{Result: summary})
	}
	return result, err
}

// Read: JIMM adds only a Kubernetes cloud, and only with the region that hosts it.
func jaasAddCloud(x *exchange) (any, error) {
	var args params.AddCloudArgs
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	switch host := args.Cloud.HostCloudRegion; {
	case args.Cloud.Type != "kubernetes":
		return nil, &wireError{fmt.Sprintf("unsupported cloud type %q", args.Cloud.Type), params.CodeIncompatibleClouds}
	case strings.Index(host, "/") < 1:
		return nil, &wireError{fmt.Sprintf("invalid cloud/region format %q", host), params.CodeBadRequest}
	}
	return struct{}{}, x.pass(x.Params, nil)
}

// Read: every update of a cloud is refused.
func jaasUpdateCloud(*exchange) (any, error) {
	return jaasResult(&params.Error{Code: params.CodeForbidden, Message: "permission denied"}), nil
}

// Read later: the controllers to which the user may add a model.
func jaasListControllers(*exchange) (any, error) {
	var result jimmparams.ListControllersResponse
	for _, name := range jaasControllers {
		result.Controllers = append(result.Controllers, jimmparams.ControllerInfo{Name: name})
	}
	return result, nil
}

// Read later: this is CreateModel with the name of a controller.
func (j *jaas) addModelToController(x *exchange) (any, error) {
	var args jimmparams.AddModelToControllerRequest
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	if !slices.Contains(jaasControllers, args.ControllerName) {
		return nil, &wireError{fmt.Sprintf("controller %q not found", args.ControllerName), params.CodeNotFound}
	}
	return j.createModel(x)
}

// Read: JIMM keeps model defaults itself, and adds them to the config of a new model.
func (j *jaas) createModel(x *exchange) (any, error) {
	var args params.ModelCreateArgs
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	config := map[string]any{}
	j.mu.Lock()
	maps.Copy(config, j.defaults[args.CloudTag])
	j.mu.Unlock()
	maps.Copy(config, args.Config)
	args.Config = config
	var result json.RawMessage
	return &result, x.ask("ModelManager", jaasModelManager, "CreateModel", args, &result)
}

func (j *jaas) setModelDefaults(x *exchange) (any, error) {
	var args params.SetModelDefaults
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.defaults[args.Config[0].CloudTag] = args.Config[0].Config
	return jaasResult(nil), nil
}

// Read: only defaults that were set through JIMM can be unset.
func (j *jaas) unsetModelDefaults(x *exchange) (any, error) {
	var args params.UnsetModelDefaults
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	defaults, found := j.defaults[args.Keys[0].CloudTag]
	if !found {
		return jaasResult(&params.Error{Code: params.CodeNotFound, Message: "cloudregiondefaults not found"}), nil
	}
	maps.DeleteFunc(defaults, func(key string, _ any) bool { return slices.Contains(args.Keys[0].Keys, key) })
	return jaasResult(nil), nil
}
