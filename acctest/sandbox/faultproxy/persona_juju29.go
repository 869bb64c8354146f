package faultproxy

import (
	"encoding/json"
	"path"
	"strings"
	"time"

	"github.com/juju/juju/core/base"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/version/v2"
)

// Juju29 is Juju 2.9.45. What is marked "seen" was met on a real controller, and what is marked "read" is from its source.
func Juju29() Persona {
	return Persona{
		ServerVersion: "2.9.45",
		MaxVersions: map[string]int{
			"Application": 15, "ApplicationOffers": 4, "Charms": 5, "Client": 6, "Controller": 11, "MachineManager": 9,
			"ModelConfig": 3, "ModelManager": 9, "SSHClient": 4, "SecretBackends": -1, "Secrets": -1, "Storage": 6,
		},
		admit: admitOnJuju29,
		differences: map[string]difference{
			"Charms.ResolveCharms":  resolveToSeries,
			"Charms.AddCharm":       addCharmWithSeries,
			"Application.SetCharm":  setCharmWithoutBase,
			"ModelConfig.ModelGet":  modelGetWithoutDefaultBase,
			"KeyManager.DeleteKeys": deleteKeysWithOldWording,
			"Client.FullStatus":     statusWithKubernetesBases,

			"Application.Deploy":              ignoreImageID,
			"Application.SetConstraints":      ignoreImageID,
			"MachineManager.AddMachines":      ignoreImageID,
			"ModelConfig.SetModelConstraints": ignoreImageID,

			"Application.UpdateApplicationBase":       updateBaseOfDownloadedCharm,
			"Application.DestroyApplication":          ignoreDryRun,
			"Application.DestroyUnit":                 ignoreDryRun,
			"MachineManager.DestroyMachineWithParams": ignoreDryRun,
		},
	}
}

// Juju330 is Juju 3.3.0, whose list of secrets does not tell who may read them (read).
func Juju330() Persona {
	return Persona{
		ServerVersion: "3.3.0",
		MaxVersions:   map[string]int{"Application": 19, "ApplicationOffers": 4, "Client": 7, "Storage": 6},
		differences:   map[string]difference{"Secrets.ListSecrets": listSecretsWithoutAccess},
	}
}

func listSecretsWithoutAccess(x *exchange) (any, error) {
	var list params.ListSecretResults
	err := x.pass(x.Params, &list)
	for i := range list.Results {
		list.Results[i].Access, list.Results[i].LatestRevisionChecksum = nil, ""
	}
	return list, err
}

// admitOnJuju29 lets any client log in, and then refuses nearly every call of one that is newer than 3.0 (seen).
func admitOnJuju29(clientVersion string, c call) *wireError {
	client, err := version.Parse(clientVersion)
	if err != nil || client.Major == 2 || client.Major == 3 && client.Minor == 0 {
		return nil
	}
	switch c.name() {
	case "Pinger.Ping", "Client.FullStatus", "ModelConfig.ModelGet", "ModelManager.ListModels", "ModelManager.ModelInfo",
		"UserManager.UserInfo":
		return nil
	}
	return &wireError{"client incompatible with server 2.9.45", "incompatible client"}
}

// resolveToSeries answers with series, and with no base in the origin (seen).
func resolveToSeries(x *exchange) (any, error) {
	type result struct {
		URL    string             `json:"url"`
		Origin params.CharmOrigin `json:"charm-origin"`
		Series []string           `json:"supported-series"`
		Error  *params.Error      `json:"error,omitempty"`
	}
	var resolved params.ResolveCharmWithChannelResults
	if err := x.ask("Charms", 7, x.Method, x.Params, &resolved); err != nil {
		return nil, err
	}
	var answer struct{ Results []result }
	for _, item := range resolved.Results {
		converted := result{URL: item.URL, Origin: item.Origin, Error: item.Error}
		converted.Origin.Base = params.Base{}
		for _, supported := range item.SupportedBases {
			series, err := base.GetSeriesFromChannel(supported.Name, supported.Channel)
			if err != nil {
				return nil, err
			}
			converted.Series = append(converted.Series, series)
		}
		answer.Results = append(answer.Results, converted)
	}
	return answer, nil
}

// addCharmWithSeries demands a series in the origin (seen), and answers with no base (read).
func addCharmWithSeries(x *exchange) (any, error) {
	var args struct {
		Origin struct{ Series string } `json:"charm-origin"`
	}
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	if args.Origin.Series == "" {
		return nil, &wireError{"series required for charm-hub charms", params.CodeBadRequest}
	}
	var added params.CharmOriginResult
	err := x.pass(x.Params, &added)
	added.Origin.Base = params.Base{}
	return added, err
}

// setCharmWithoutBase leaves the application's base as it is (seen), and refuses a local charm that was uploaded for another (read).
func setCharmWithoutBase(x *exchange) (any, error) {
	var args params.ApplicationSetCharm
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	var current params.ApplicationGetResults
	err := x.ask(x.Facade, x.Version, "Get", params.ApplicationGet{ApplicationName: args.ApplicationName}, &current)
	if err != nil {
		return nil, err
	}
	series, err := base.GetSeriesFromChannel(current.Base.Name, current.Base.Channel)
	if err != nil {
		return nil, err
	}
	if url, local := strings.CutPrefix(args.CharmURL, "local:"); local && strings.Contains(url, "/") && path.Dir(url) != series {
		return nil, &wireError{Message: "cannot change an application's series"}
	}
	if args.CharmOrigin != nil {
		args.CharmOrigin.Base = current.Base
	}
	return struct{}{}, x.pass(args, nil)
}

// updateBaseOfDownloadedCharm waits for the sandbox to download a new charm, without which it refuses the call. Juju 2.9 has
// the charm as soon as AddCharm returns (read).
func updateBaseOfDownloadedCharm(x *exchange) (any, error) {
	var args params.UpdateChannelArgs
	if err := json.Unmarshal(x.Params, &args); err != nil {
		return nil, err
	}
	for _, arg := range args.Args {
		application := params.ApplicationGet{ApplicationName: strings.TrimPrefix(arg.Entity.Tag, "application-")}
		for {
			var charm params.CharmURLOriginResult
			if err := x.ask(x.Facade, x.Version, "GetCharmURLOrigin", application, &charm); err != nil {
				return nil, err
			}
			if charm.Origin.Source != "charm-hub" || charm.Origin.ID != "" {
				break
			}
			time.Sleep(50 * time.Millisecond)
		}
	}
	var result json.RawMessage
	err := x.pass(x.Params, &result)
	return result, err
}

// modelGetWithoutDefaultBase leaves only default-series (seen), which the sandbox derives from default-base.
func modelGetWithoutDefaultBase(x *exchange) (any, error) {
	var settings params.ModelConfigResults
	err := x.pass(x.Params, &settings)
	delete(settings.Config, "default-base")
	return settings, err
}

// statusWithKubernetesBases hides the base of each application on Kubernetes (read).
func statusWithKubernetesBases(x *exchange) (any, error) {
	var status params.FullStatus
	if err := x.pass(x.Params, &status); err != nil {
		return nil, err
	}
	for name, application := range status.Applications {
		if status.Model.Type == "caas" {
			application.Base = params.Base{Name: "kubernetes", Channel: "kubernetes"}
		}
		status.Applications[name] = application
	}
	return &status, nil
}

// ignoreImageID drops that constraint, since the field does not exist (read).
func ignoreImageID(x *exchange) (any, error) {
	var result json.RawMessage
	err := x.pass(json.RawMessage(strings.ReplaceAll(string(x.Params), `"image-id":`, `"unknown":`)), &result)
	return result, err
}

// deleteKeysWithOldWording calls a key that is missing invalid (seen).
func deleteKeysWithOldWording(x *exchange) (any, error) {
	var result json.RawMessage
	err := x.pass(x.Params, &result)
	return json.RawMessage(strings.ReplaceAll(string(result), "key not found: ", "invalid ssh key: ")), err
}

// ignoreDryRun removes for real, since the field does not exist (read).
func ignoreDryRun(x *exchange) (any, error) {
	var result json.RawMessage
	err := x.pass(json.RawMessage(strings.ReplaceAll(string(x.Params), `"dry-run":true`, `"dry-run":false`)), &result)
	return result, err
}
