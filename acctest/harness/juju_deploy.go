package harness

import (
	"errors"

	"github.com/juju/juju/api/base"
	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/core/instance"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/client/transport"
)

// Deploy deploys one unit of a charm from its default channel.
func (j *Juju) Deploy(model, name, charm string) {
	j.t.Helper()
	j.DeployUnits(model, name, charm, 1)
}

// DeployUnits is Deploy with any number of units, and their places.
func (j *Juju) DeployUnits(model, name, charm string, units int, placement ...*instance.Placement) {
	j.t.Helper()
	if !j.controller.capabilities[transport.DeployFromRepository] {
		j.addCharmAndDeploy(model, charm, params.ApplicationDeploy{ApplicationName: name, NumUnits: units, Placement: placement})
		return
	}
	_, _, errs := j.applications(model).DeployFromRepository(application.DeployFromRepositoryArg{
		ApplicationName: name, CharmName: charm, NumUnits: &units, Placement: placement,
	})
	j.must(errors.Join(errs...))
}

// addCharmAndDeploy deploys on Ubuntu 22.04 in the calls of Juju 2.9. Juju's own client cannot, since it sends no series.
func (j *Juju) addCharmAndDeploy(model, charm string, deploy params.ApplicationDeploy) {
	j.t.Helper()
	charms := base.NewFacadeCaller(j.Conn(model), "Charms")
	jammy := params.Base{Name: "ubuntu", Channel: "22.04"}
	var resolved params.ResolveCharmWithChannelResults
	j.must(charms.FacadeCall("ResolveCharms", params.ResolveCharmsWithChannel{Resolve: []params.ResolveCharmWithChannel{{
		Reference: "ch:" + charm, Origin: params.CharmOrigin{Source: "charm-hub", Risk: "stable", Architecture: "amd64", Base: jammy},
	}}}, &resolved))
	release := resolved.Results[0]
	j.mustItem(release.Error)

	release.Origin.Base = jammy
	origin := struct {
		params.CharmOrigin
		Series string `json:"series"`
	}{release.Origin, "jammy"}
	var added params.CharmOriginResult
	j.must(charms.FacadeCall("AddCharm", map[string]any{"url": release.URL, "charm-origin": origin}, &added))
	j.mustItem(added.Error)

	var info params.Charm
	j.must(charms.FacadeCall("CharmInfo", params.CharmURL{URL: release.URL}, &info))
	if info.Meta.Subordinate {
		deploy.NumUnits = 0
	}
	added.Origin.Base = jammy
	deploy.CharmURL, deploy.CharmOrigin = release.URL, &added.Origin
	deploy.Resources = j.addStoreResources(model, deploy, info.Meta)
	var deployed params.ErrorResults
	args := params.ApplicationsDeploy{Applications: []params.ApplicationDeploy{deploy}}
	j.must(base.NewFacadeCaller(j.Conn(model), "Application").FacadeCall("Deploy", args, &deployed))
	j.must(deployed.OneError())
}

// addStoreResources asks for the latest revision of each resource, as Juju's CLI does, and returns their pending IDs.
func (j *Juju) addStoreResources(model string, deploy params.ApplicationDeploy, meta *params.CharmMeta) map[string]string {
	j.t.Helper()
	pending := map[string]string{}
	for name, resource := range meta.Resources {
		args := params.AddPendingResourcesArgsV2{
			Entity: params.Entity{Tag: names.NewApplicationTag(deploy.ApplicationName).String()},
			URL:    deploy.CharmURL, CharmOrigin: *deploy.CharmOrigin,
			Resources: []params.CharmResource{{Name: name, Type: resource.Type, Path: resource.Path, Origin: "store", Revision: -1}},
		}
		var reply params.AddPendingResourcesResult
		j.must(base.NewFacadeCaller(j.Conn(model), "Resources").FacadeCall("AddPendingResources", args, &reply))
		j.mustItem(reply.Error)
		pending[name] = reply.PendingIDs[0]
	}
	return pending
}
