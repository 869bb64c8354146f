package client

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// ExternalHostnameOption must be set before Juju exposes an application on Kubernetes.
const ExternalHostnameOption = "juju-external-hostname"

// KubernetesOptions are the options that Juju adds to every charm's on Kubernetes.
var KubernetesOptions = []string{
	ExternalHostnameOption, "juju-application-path",
	"kubernetes-ingress-allow-http", "kubernetes-ingress-class", "kubernetes-ingress-ssl-passthrough",
	"kubernetes-ingress-ssl-redirect",
	"kubernetes-service-annotations", "kubernetes-service-external-ips", "kubernetes-service-externalname",
	"kubernetes-service-loadbalancer-ip", "kubernetes-service-loadbalancer-sourceranges",
	"kubernetes-service-target-port", "kubernetes-service-type",
}

// Configure sets some options and resets others to their defaults.
func (m *Model) Configure(ctx context.Context, application string, set map[string]string, reset []string) error {
	if len(set) > 0 {
		args := params.ConfigSetArgs{Args: []params.ConfigSet{{ApplicationName: application, Generation: masterBranch, Config: set}}}
		if err := writeItems(ctx, m.session, "Application", "SetConfigs", args); err != nil {
			return err
		}
	}
	if len(reset) == 0 {
		return nil
	}
	// A refresh may have dropped an option, and Juju refuses to reset one that it does not know.
	live, err := m.settingsOf(ctx, application)
	if err != nil {
		return err
	}
	known := slices.DeleteFunc(slices.Clone(reset), func(key string) bool {
		return live.CharmConfig[key].Type == "" && live.ApplicationConfig[key].Type == ""
	})
	args := params.ApplicationConfigUnsetArgs{
		Args: []params.ApplicationUnset{{ApplicationName: application, BranchName: masterBranch, Options: known}},
	}
	return writeItems(ctx, m.session, "Application", "UnsetApplicationsConfig", args)
}

// SetTrust gives an application the cloud's credential, or takes it away.
func (m *Model) SetTrust(ctx context.Context, application string, trust bool) error {
	return m.Configure(ctx, application, map[string]string{trustOption: fmt.Sprint(trust)}, nil)
}

// Constrain replaces an application's constraints, and leaves its units as they are. An omitted arch stays as it is.
func (m *Model) Constrain(ctx context.Context, application, text string) error {
	info, err := m.applicationInfo(ctx, application)
	if err != nil {
		return err
	}
	parsed, err := m.constraintsArg(ctx, canon.ConstraintsWithArch(text, canon.ConstraintsArch(info.Constraints.String())))
	if err != nil {
		return err
	}
	return write(ctx, m.session, "Application", "SetConstraints",
		params.SetConstraints{ApplicationName: application, Constraints: parsed})
}

// DropInheritedConstraints leaves a new application with just the wanted constraints, where Juju has copied the model's into
// them. Its units get the model's all the same.
func (m *Model) DropInheritedConstraints(ctx context.Context, application, wanted string) error {
	if own, err := m.Can(ctx, transport.OwnConstraints); own || err != nil {
		return err
	}
	info, err := m.applicationInfo(ctx, application)
	if err != nil || !info.Principal || canon.ConstraintsSatisfied(wanted, info.Constraints.String()) {
		return err
	}
	return m.Constrain(ctx, application, wanted)
}

// Bind binds every endpoint as wanted implies. It names each one, because a
// new default does not move the endpoints that exist.
func (m *Model) Bind(ctx context.Context, application string, wanted canon.Bindings) error {
	info, err := m.applicationInfo(ctx, application)
	if err != nil {
		return err
	}
	modelDefault, err := m.DefaultSpace(ctx)
	if err != nil {
		return err
	}
	bindings := map[string]string{"": wanted.Effective("", modelDefault)}
	maps.Copy(bindings, wanted)
	for endpoint := range info.EndpointBindings {
		bindings[endpoint] = wanted.Effective(endpoint, modelDefault)
	}
	args := params.ApplicationMergeBindingsArgs{
		Args: []params.ApplicationMergeBindings{{ApplicationTag: applicationTag(application), Bindings: bindings}},
	}
	return writeItems(ctx, m.session, "Application", "MergeBindings", args)
}

// Expose opens an application by one rule and no other. It opens first, so
// that traffic which both the old and the new rule allow is never cut.
func (m *Model) Expose(ctx context.Context, application string, rule canon.Exposure) error {
	cidrs, err := canon.CIDRs(rule.CIDRs)
	if err != nil {
		return err
	}
	endpoints := canon.List(rule.Endpoints)
	if len(endpoints) == 0 {
		endpoints = []string{""}
	}
	wanted := map[string]params.ExposedEndpoint{}
	for _, endpoint := range endpoints {
		wanted[endpoint] = params.ExposedEndpoint{ExposeToSpaces: canon.List(rule.Spaces), ExposeToCIDRs: cidrs}
	}
	args := params.ApplicationExpose{ApplicationName: application, ExposedEndpoints: wanted}
	if err := write(ctx, m.session, "Application", "Expose", args); err != nil {
		return err
	}
	info, err := m.applicationInfo(ctx, application)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(info.ExposedEndpoints)), func(e string) bool {
		return slices.Contains(endpoints, e)
	})
	if len(others) == 0 {
		return nil
	}
	return m.unexpose(ctx, application, others)
}

// Unexpose closes an application to the outside.
func (m *Model) Unexpose(ctx context.Context, application string) error {
	return m.unexpose(ctx, application, nil)
}

func (m *Model) unexpose(ctx context.Context, application string, endpoints []string) error {
	err := write(ctx, m.session, "Application", "Unexpose",
		params.ApplicationUnexpose{ApplicationName: application, ExposedEndpoints: endpoints})
	if transport.Is(err, transport.NotExposed) {
		return nil
	}
	return err
}
