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
			Description: "The controller's API addresses, separated by commas, such as `10.0.0.1:17070,10.0.0.2:17070`. The " +
				"default port is 17070. Environment variable: `JUJU_CONTROLLER_ADDRESSES`.",
		},
		"username": {
			Type:        schema.TypeString,
			Optional:    true,
			Description: "The user to log in as. Environment variable: `JUJU_USERNAME`.",
		},
		"password": {
			Type:        schema.TypeString,
			Optional:    true,
			Sensitive:   true,
			Description: "The user's password. Environment variable: `JUJU_PASSWORD`.",
		},
		"ca_certificate": {
			Type:     schema.TypeString,
			Optional: true,
			Description: "The controller's CA certificate, as PEM text. `juju show-controller` shows it as `ca-cert`. " +
				"Environment variable: `JUJU_CA_CERT`.",
		},
		"client_id": {
			Type:     schema.TypeString,
			Optional: true,
			Description: "The client ID of a JAAS service account, to log in with instead of `username`. Environment " +
				"variable: `JUJU_CLIENT_ID`.",
		},
		"client_secret": {
			Type:        schema.TypeString,
			Optional:    true,
			Sensitive:   true,
			Description: "The client secret of the JAAS service account. Environment variable: `JUJU_CLIENT_SECRET`.",
		},
		"controller": {
			Type:     schema.TypeString,
			Optional: true,
			Description: "The name of a controller that the Juju CLI knows, as listed by `juju controllers`. Connection " +
				"settings that you do not give are read from the CLI's entry for it. Environment variable: `JUJU_CONTROLLER`.",
		},
		"connection_timeout": {
			Type:             schema.TypeString,
			Optional:         true,
			ValidateDiagFunc: lifecycle.ValidateParses(transport.ParseTimeout),
			Description: "How long to wait for the first connection to the controller, as a number of seconds or a duration " +
				"such as `2m`. The default is 30 seconds. Environment variable: `JUJU_CONNECTION_TIMEOUT`.",
		},
		"skip_failed_deletion": {
			Type:     schema.TypeBool,
			Optional: true,
			Description: "If true, a failure to delete a resource is a warning instead of an error, and the resource is " +
				"removed from the state although it may still exist in Juju. Environment variable: " +
				"`JUJU_SKIP_FAILED_DELETION`.",
		},
		"allow_data_loss": {
			Type:     schema.TypeSet,
			Optional: true,
			Elem:     &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(lifecycle.CheckAllowedLoss)},
			Description: "The applications and machines whose storage may be destroyed by a replacement or a move that the " +
				"provider would otherwise refuse. Write each as `model/name`, such as `prod/db` for an application or " +
				"`prod/0` for a machine. `prod/*` covers the model and everything in it. The environment variable " +
				"`JUJU_ALLOW_DATA_LOSS` adds more entries, separated by commas, or allows every such loss if it is `true`.",
		},
		"accept_controller_uuid": {
			Type:     schema.TypeString,
			Optional: true,
			Description: "The state records which controller each resource belongs to, and the provider refuses to manage it " +
				"through another. If the controller has been replaced, for example by a new bootstrap, set this to the new " +
				"controller's UUID for one apply. Resources that the new controller does not have are removed from the " +
				"state, and planned for creation. Environment variable: `JUJU_ACCEPT_CONTROLLER_UUID`.",
		},
		"default_timeouts": lifecycle.DefaultTimeoutsSchema(),
		"lazy_api": {
			Type:     schema.TypeBool,
			Optional: true,
			Description: "If true, a plan that only creates resources needs neither a controller nor connection settings, so " +
				"you can plan before the controller exists. New resources are then not checked against the controller, so " +
				"mistakes in them show only during apply. Data sources, and resources that are already in the state, still " +
				"need the controller.",
		},
		"lazy_api_check": {
			Type:        schema.TypeBool,
			Optional:    true,
			Description: "An alias of `lazy_api`. Setting either to true has the same effect.",
		},
		"controller_mode": {
			Type:        schema.TypeBool,
			Optional:    true,
			Description: "Not supported, because this provider does not bootstrap controllers. It must be unset or false.",
		},
	}
}

// Terraform 0.12 and 0.13 have no optional attributes in objects, so each entry is a map.
var offeringControllers = shim.ProtocolAttribute{
	Name: "offering_controllers", Type: cty.Map(cty.Map(cty.String)), Optional: true, Sensitive: true,
	Description: "Other controllers whose offers you consume, keyed by the name to use in `offering_controller`. Each entry " +
		"has `controller_addresses`, a `ca_certificate` if it needs one, and either `username` and `password` or `client_id` " +
		"and `client_secret`.",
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
