// Package juju is the provider, its resources and its data sources. What they share is in package lifecycle.
package juju

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

// NewServer returns the provider as Terraform sees it.
func NewServer() tfprotov5.ProviderServer { return shim.NewServer(provider()) }

func provider() shim.Provider {
	schema.DescriptionKind = schema.StringMarkdown
	return shim.Provider{
		Provider: &schema.Provider{
			Schema: providerSchema(),
			ConfigureContextFunc: func(ctx context.Context, _ *schema.ResourceData) (any, diag.Diagnostics) {
				return configure(shim.From(ctx)), nil
			},
		},
		ProtocolAttributes: []shim.ProtocolAttribute{offeringControllers},
		Resources: map[string]shim.Resource{
			"juju_access_model":     resourceAccessModel(),
			"juju_access_offer":     resourceAccessOffer(),
			"juju_access_secret":    resourceAccessSecret(),
			"juju_action":           resourceAction(),
			"juju_application":      resourceApplication(),
			"juju_cloud":            resourceCloud(),
			"juju_credential":       resourceCredential(),
			"juju_integration":      resourceIntegration(),
			"juju_kubernetes_cloud": resourceKubernetesCloud(),
			"juju_machine":          resourceMachine(),
			"juju_model":            resourceModel(),
			"juju_model_defaults":   resourceModelDefaults(),
			"juju_offer":            resourceOffer(),
			"juju_open_ports":       resourceOpenPorts(),
			"juju_secret":           resourceSecret(),
			"juju_secret_backend":   resourceSecretBackend(),
			"juju_space":            resourceSpace(),
			"juju_ssh_key":          resourceSSHKey(),
			"juju_storage_pool":     resourceStoragePool(),
			"juju_subnet":           resourceSubnet(),
			"juju_user":             resourceUser(),
			"juju_wait":             resourceWait(),
		},
		DataSources: map[string]shim.Resource{
			"juju_action":       dataSourceAction(),
			"juju_application":  dataSourceApplication(),
			"juju_charm":        dataSourceCharm(),
			"juju_machine":      dataSourceMachine(),
			"juju_model":        dataSourceModel(),
			"juju_offer":        dataSourceOffer(),
			"juju_secret":       dataSourceSecret(),
			"juju_space":        dataSourceSpace(),
			"juju_storage_pool": dataSourceStoragePool(),
			"juju_subnets":      dataSourceSubnets(),
		},
	}
}

func providerSchema() map[string]*schema.Schema {
	return map[string]*schema.Schema{
		"controller_addresses": {
			Type:     schema.TypeString,
			Optional: true,
			Description: "The controller's addresses, separated by commas. The port defaults to 17070. Also " +
				"`JUJU_CONTROLLER_ADDRESSES`.",
		},
		"username": {
			Type:        schema.TypeString,
			Optional:    true,
			Description: "The user to log in as. Also `JUJU_USERNAME`.",
		},
		"password": {
			Type:        schema.TypeString,
			Optional:    true,
			Sensitive:   true,
			Description: "The user's password. Also `JUJU_PASSWORD`.",
		},
		"ca_certificate": {
			Type:        schema.TypeString,
			Optional:    true,
			Description: "The PEM text of the certificate that signs the controller's. Also `JUJU_CA_CERT`.",
		},
		"client_id": {
			Type:        schema.TypeString,
			Optional:    true,
			Description: "The ID of a JAAS service account, in place of `username`. Also `JUJU_CLIENT_ID`.",
		},
		"client_secret": {
			Type:        schema.TypeString,
			Optional:    true,
			Sensitive:   true,
			Description: "The service account's secret. Also `JUJU_CLIENT_SECRET`.",
		},
		"controller": {
			Type:     schema.TypeString,
			Optional: true,
			Description: "The controller in Juju's client store that supplies the missing settings. Also " +
				"`JUJU_CONTROLLER`.",
		},
		"connection_timeout": {
			Type:             schema.TypeString,
			Optional:         true,
			ValidateDiagFunc: lifecycle.ValidateParses(transport.ParseTimeout),
			Description: "How long the controller may take to answer for the first time: seconds, or a duration " +
				"such as `2m`. The default is 30 seconds. Also `JUJU_CONNECTION_TIMEOUT`.",
		},
		"skip_failed_deletion": {
			Type:     schema.TypeBool,
			Optional: true,
			Description: "Turns a failed deletion into a warning, and forgets the object. Also " +
				"`JUJU_SKIP_FAILED_DELETION`.",
		},
		"allow_data_loss": {
			Type:     schema.TypeSet,
			Optional: true,
			Elem:     &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(lifecycle.CheckAllowedLoss)},
			Description: "Accepts the loss of the storage of these applications and machines, each as `model/name`, " +
				"such as `prod/db` " +
				"or `prod/0`. `prod/*` stands for the model and all that is in it. " +
				"`JUJU_ALLOW_DATA_LOSS` adds entries, separated " +
				"by commas, or accepts every loss if it is `true`.",
		},
		"accept_controller_uuid": {
			Type:     schema.TypeString,
			Optional: true,
			Description: "The UUID of a controller that has taken the place of the one that the state belongs to, as after a new " +
				"bootstrap. What that controller lacks then leaves the state. Also `JUJU_ACCEPT_CONTROLLER_UUID`.",
		},
		"default_timeouts": lifecycle.DefaultTimeoutsSchema(),
		"lazy_api": {
			Type:     schema.TypeBool,
			Optional: true,
			Description: "Lets a plan that only creates do without the controller and its settings. New resources then get no " +
				"plan checks, so their mistakes show at apply. Data sources and stored resources still need the controller.",
		},
		"lazy_api_check": {
			Type:        schema.TypeBool,
			Optional:    true,
			Description: "Another name for `lazy_api`. Either turns it on.",
		},
		"controller_mode": {
			Type:        schema.TypeBool,
			Optional:    true,
			Description: "Not supported: it must be unset or false.",
		},
	}
}

// Terraform 0.12 and 0.13 have no optional attributes in objects, so each entry is a map.
var offeringControllers = shim.ProtocolAttribute{
	Name: "offering_controllers", Type: cty.Map(cty.Map(cty.String)), Optional: true, Sensitive: true,
	Description: "Other controllers whose offers are consumed, by name. " +
		"Each has `controller_addresses`, a `ca_certificate` if it needs one, " +
		"and either `username` and `password` or `client_id` and `client_secret`.",
}

// configure reads the provider block. It dials nothing.
func configure(req *shim.Request) *lifecycle.ProviderMeta {
	const summary = "Cannot configure the Juju provider"
	meta := lifecycle.NewProviderMeta(req.TerraformVersion)
	if req.Config.At("controller_mode").AsBool() {
		req.AddError("controller_mode", summary, "controller_mode is not supported: this provider does not bootstrap controllers.")
		return meta
	}
	if !req.Config.IsWhollyKnown() {
		return meta
	}
	block := req.Config.Entries()
	in := connectionInput(block)
	in.Controller, in.ConnectionTimeout = block["controller"].AsString(), block["connection_timeout"].AsString()
	meta.DefaultTimeouts = lifecycle.ReadDefaultTimeouts(block["default_timeouts"])
	meta.Lazy = block["lazy_api"].AsBool() || block["lazy_api_check"].AsBool()
	settings, err := transport.Discover(in)
	if err == nil {
		meta.OfferingControllers, err = offeringClients(block["offering_controllers"], settings)
	}
	if meta.Lazy {
		meta.SettingsError, err = err, nil
	}
	if err == nil {
		meta.AllowedLoss, err = lifecycle.ReadAllowedLoss(block["allow_data_loss"].Strings())
	}
	accepted := cmp.Or(block["accept_controller_uuid"].AsString(), os.Getenv("JUJU_ACCEPT_CONTROLLER_UUID"))
	meta.AcceptedController = strings.TrimSpace(accepted)
	if skip := block["skip_failed_deletion"]; !skip.IsNull() {
		meta.SkipFailedDeletion = skip.AsBool()
	} else if err == nil {
		meta.SkipFailedDeletion, err = lifecycle.BoolFromEnv("JUJU_SKIP_FAILED_DELETION")
	}
	if err != nil {
		req.AddError("", summary, lifecycle.FormatDetail(err))
		return meta
	}
	if meta.SettingsError == nil {
		meta.Controller = client.New(settings)
	}
	return meta
}

var connectionFields = []string{"controller_addresses", "username", "password", "ca_certificate", "client_id", "client_secret"}

func connectionInput(fields map[string]shim.Value) transport.Input {
	field := func(name string) string {
		if value, ok := fields[name]; ok {
			return value.AsString()
		}
		return ""
	}
	return transport.Input{
		Addresses: field("controller_addresses"), CACertificate: field("ca_certificate"),
		Username: field("username"), Password: field("password"),
		ClientID: field("client_id"), ClientSecret: field("client_secret"),
	}
}

func offeringClients(entries shim.Value, own *transport.Settings) (map[string]*client.Client, error) {
	clients := map[string]*client.Client{}
	for _, name := range entries.Keys() {
		entry, origin := entries.Entries()[name], fmt.Sprintf("offering_controllers[%q]", name)
		for _, field := range entry.Keys() {
			if !slices.Contains(connectionFields, field) {
				return nil, lifecycle.UnknownNameError(origin, "setting", field, connectionFields)
			}
		}
		in := connectionInput(entry.Entries())
		in.ConnectionTimeout = own.ConnectionTimeout().String()
		settings, err := transport.Explicit(in, origin)
		if err != nil {
			return nil, err
		}
		clients[name] = client.New(settings)
	}
	return clients, nil
}
