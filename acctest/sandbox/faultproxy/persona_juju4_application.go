package faultproxy

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/juju/juju/core/instance"
	"github.com/juju/juju/rpc/params"
	"gopkg.in/yaml.v2"
)

// Seen: a cloud's placement has the scope "model-uuid", word for word. Read: there are no KVM containers.
func (*juju4) translatePlacement(x *exchange, placements []*instance.Placement) error {
	for _, placement := range placements {
		switch placement.Scope {
		case x.session.model, string(instance.KVM):
			return fmt.Errorf("invalid container type %q", placement.Scope)
		case "model-uuid":
			placement.Scope = x.session.model
		}
	}
	return nil
}

func (j *juju4) addUnits(x *exchange) (any, error) {
	var args params.AddApplicationUnits
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	if err := j.translatePlacement(x, args.Placement); err != nil {
		return nil, err
	}
	return j.passOn(x, args)
}

// Seen: a deploy does not take a float as text.
func (*juju4) checkFloats(x *exchange, charmURL string, asText map[string]string, document string) error {
	var charm params.Charm
	if err := x.ask("Charms", 7, "CharmInfo", params.CharmURL{URL: charmURL}, &charm); err != nil {
		return err
	}
	var byApplication map[string]map[string]any
	if err := yaml.Unmarshal([]byte(document), &byApplication); err != nil {
		return err
	}
	for key, option := range charm.Config {
		_, isText := asText[key]
		for _, values := range byApplication {
			_, isString := values[key].(string)
			isText = isText || isString
		}
		if isText && option.Type == "float" {
			return fmt.Errorf("option %q expected float", key)
		}
	}
	return nil
}

func (j *juju4) deploy(x *exchange) (any, error) {
	var args params.ApplicationsDeploy
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	for _, app := range args.Applications {
		err := errors.Join(j.translatePlacement(x, app.Placement), j.checkFloats(x, app.CharmURL, app.Config, app.ConfigYAML))
		if err != nil {
			return nil, err
		}
	}
	return j.passOn(x, args)
}

func (j *juju4) deployFromRepository(x *exchange) (any, error) {
	var args params.DeployFromRepositoryArgs
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	var model params.GetConstraintsResults
	if err := x.ask("ModelConfig", 3, "GetModelConstraints", struct{}{}, &model); err != nil {
		return nil, err
	}
	for i, app := range args.Args {
		// Seen: the model's constraints become the application's own. Only mem is repeated here.
		if !app.Cons.HasMem() {
			args.Args[i].Cons.Mem = model.Constraints.Mem
		}
		if err := j.translatePlacement(x, app.Placement); err != nil {
			return nil, err
		}
		if app.ConfigYAML == "" {
			continue
		}
		url, err := j.addCharmOf(x, app)
		if err == nil {
			err = j.checkFloats(x, url, nil, app.ConfigYAML)
		}
		if err != nil {
			return nil, err
		}
	}
	return j.passOn(x, args)
}

// addCharmOf adds the charm that a deploy would take, since only then does the controller describe its options.
func (*juju4) addCharmOf(x *exchange, app params.DeployFromRepositoryArg) (url string, err error) {
	app.DryRun = true
	var dry params.DeployFromRepositoryResults
	if err := x.pass(params.DeployFromRepositoryArgs{Args: []params.DeployFromRepositoryArg{app}}, &dry); err != nil {
		return "", err
	}
	if failures := dry.Results[0].Errors; len(failures) > 0 {
		return "", &wireError{failures[0].Message, failures[0].Code}
	}
	info := dry.Results[0].Info
	origin := params.CharmOrigin{
		Source: "charm-hub", Risk: "stable", Revision: &info.Revision, Architecture: info.Architecture, Base: info.Base,
	}
	var resolved params.ResolveCharmWithChannelResults
	wanted := params.ResolveCharmsWithChannel{Resolve: []params.ResolveCharmWithChannel{{Reference: "ch:" + app.CharmName, Origin: origin}}}
	if err := x.ask("Charms", 7, "ResolveCharms", wanted, &resolved); err != nil {
		return "", err
	}
	found := resolved.Results[0]
	return found.URL, x.ask("Charms", 7, "AddCharm", params.AddCharmWithOrigin{URL: found.URL, Origin: found.Origin}, nil)
}

// Seen: floats are reset, and directives have another key. Read: options and resources are ignored, and a new base needs force.
func (j *juju4) setCharm(x *exchange) (any, error) {
	var args struct {
		params.ApplicationSetCharm
		Directives map[string]params.StorageConstraints `json:"storage-directives"`
	}
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	get := params.ApplicationGet{ApplicationName: args.ApplicationName, BranchName: "master"}
	var before params.ApplicationGetResults
	if err := x.ask(x.Facade, x.Version, "Get", get, &before); err != nil {
		return nil, err
	}
	from, to := strings.TrimSuffix(before.Base.Channel, "/stable"), strings.TrimSuffix(args.CharmOrigin.Base.Channel, "/stable")
	if from != to && !args.ForceBase {
		return nil, &wireError{fmt.Sprintf("refreshing application from base %q to %q", from, to), params.CodeIncompatibleBase}
	}
	args.StorageConstraints, args.ConfigSettings, args.ResourceIDs = args.Directives, nil, nil
	if err := x.pass(args.ApplicationSetCharm, nil); err != nil {
		return nil, err
	}
	floats := params.ApplicationUnset{ApplicationName: args.ApplicationName, BranchName: "master"}
	for key, option := range before.CharmConfig {
		if details, _ := option.(map[string]any); details["type"] == "float" {
			floats.Options = append(floats.Options, key)
		}
	}
	unset := params.ApplicationConfigUnsetArgs{Args: []params.ApplicationUnset{floats}}
	return nil, x.ask(x.Facade, x.Version, "UnsetApplicationsConfig", unset, nil)
}

// uploadAtOnce is the pending ID of an upload that replaces an application's resource as it arrives.
const uploadAtOnce = "at-once"

// Read: the charm's URL is always needed, and an application that exists gets the resource at once.
func (j *juju4) addPendingResources(x *exchange) (any, error) {
	var args params.AddPendingResourcesArgsV2
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	if args.URL == "" {
		return nil, errors.New(`parsing charm URL "": name "" not valid`)
	}
	name, resource := strings.TrimPrefix(args.Tag, "application-"), args.Resources[0]
	var current params.CharmURLOriginResult
	get := params.ApplicationGet{ApplicationName: name, BranchName: "master"}
	exists := x.ask("Application", 19, "GetCharmURLOrigin", get, &current) == nil && current.Error == nil
	if resource.Origin == "upload" {
		if args.URL = ""; exists {
			return params.AddPendingResourcesResult{PendingIDs: []string{uploadAtOnce}}, nil
		}
	}
	var reply params.AddPendingResourcesResult
	if err := x.pass(args, &reply); err != nil || reply.Error != nil || !exists {
		return reply, err
	}
	return reply, x.ask("Application", 19, "SetCharm", params.ApplicationSetCharm{
		ApplicationName: name, Generation: "master", CharmURL: current.URL, CharmOrigin: &current.Origin,
		ResourceIDs: map[string]string{resource.Name: reply.PendingIDs[0]},
	}, nil)
}

// Seen: a charm is put under its hash, which Juju 3.6 takes too, and can no longer be posted.
func (*juju4) serveHTTP(w http.ResponseWriter, r *http.Request, controller http.Handler) {
	if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/charms") {
		respond(w, r, http.StatusMethodNotAllowed, nil)
		return
	}
	if r.URL.Query().Get("pendingid") == uploadAtOnce {
		r.URL.RawQuery = ""
	}
	controller.ServeHTTP(w, r)
}

// Seen: directives cannot change, although the call is offered.
func (j *juju4) updateApplicationStorage(*exchange) (any, error) {
	return j.refuseItem(params.CodeNotImplemented, "UpdateApplicationStorage not implemented")
}

// Seen: a missing application is named without quotes, and one that is about to go is an error with no code.
// The sandbox skips that last stage, so here it lasts for the whole removal.
func (*juju4) applicationsInfo(x *exchange) (any, error) {
	var reply params.ApplicationInfoResults
	err := x.pass(x.Params, &reply)
	for i, item := range reply.Results {
		if item.Error != nil {
			item.Error.Message = strings.ReplaceAll(item.Error.Message, `"`, "")
		} else if item.Result.Life != "alive" {
			reply.Results[i] = params.ApplicationInfoResult{Error: &params.Error{Message: "application is dead"}}
		}
	}
	return reply, err
}

// Read: the consumers of an application's offers do not hold up its removal.
func (j *juju4) destroyApplication(x *exchange) (any, error) {
	var args params.DestroyApplicationsParams
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	var reply params.DestroyApplicationResults
	err := x.pass(args, &reply)
	if err != nil || reply.Results[0].Error == nil || !strings.Contains(reply.Results[0].Error.Message, "consumer") {
		return reply, err
	}
	args.Applications[0].Force = true
	return j.passOn(x, args)
}

// Seen: consuming an offer under a second name succeeds, and does nothing.
func (j *juju4) consume(x *exchange) (any, error) {
	var args params.ConsumeApplicationArgsV5
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	var status params.FullStatus
	if err := x.ask("Client", 7, "FullStatus", params.StatusParams{}, &status); err != nil {
		return nil, err
	}
	for alias, remote := range status.RemoteApplications {
		if remote.OfferURL == args.Args[0].OfferURL && alias != args.Args[0].ApplicationAlias {
			return params.ErrorResults{Results: make([]params.ErrorResult, 1)}, nil
		}
	}
	return j.passOn(x, x.Params)
}

// Read: an offering model accepts the removal of a consumer's relation, and can never carry it out.
func (j *juju4) destroyRelation(x *exchange) (any, error) {
	var args params.DestroyRelation
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	var status params.FullStatus // It lists no relation of a consumer.
	if err := x.ask("Client", 7, "FullStatus", params.StatusParams{}, &status); err != nil {
		return nil, err
	}
	listed := slices.ContainsFunc(status.Relations, func(r params.RelationStatus) bool { return r.Id == args.RelationId })
	if len(args.Endpoints) == 0 && !listed && len(status.Offers) > 0 {
		return struct{}{}, nil
	}
	return j.passOn(x, x.Params)
}
