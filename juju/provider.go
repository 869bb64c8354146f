// Package juju is the Terraform side of the provider: schemas, plans and state.
//
// Each resource_*.go file registers a resource, and each data_source_*.go file
// a data source. What they have in common is in resource.go, planning.go,
// checks.go and operation.go.
package juju

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/shim"
)

var (
	resources   = map[string]func() *resource{}
	dataSources = map[string]func() *dataSource{}
)

// NewServer returns the provider as Terraform sees it.
func NewServer() tfprotov5.ProviderServer { return shim.NewServer(newProvider()) }

func newProvider() (*schema.Provider, shim.Extras) {
	schema.DescriptionKind = schema.StringMarkdown
	provider := &schema.Provider{
		Schema:         providerSchema(),
		ResourcesMap:   map[string]*schema.Resource{},
		DataSourcesMap: map[string]*schema.Resource{},
		ConfigureContextFunc: func(ctx context.Context, _ *schema.ResourceData) (any, diag.Diagnostics) {
			return configure(shim.From(ctx)), nil
		},
	}
	extras := shim.Extras{Provider: []shim.Extra{offeringControllers}, Resources: map[string][]shim.Extra{}}
	for name, define := range resources {
		r := define()
		provider.ResourcesMap[name], extras.Resources[name] = r.forSDK(), r.Extras
	}
	for name, define := range dataSources {
		provider.DataSourcesMap[name] = define().forSDK()
	}
	return provider, extras
}

func providerSchema() attributes {
	return attributes{
		"controller_addresses": text("The controller's addresses, separated by commas. The port defaults to 17070. Also `JUJU_CONTROLLER_ADDRESSES`.", optional),
		"username":             text("The user to log in as. Also `JUJU_USERNAME`.", optional),
		"password":             text("The user's password. Also `JUJU_PASSWORD`.", optional, sensitive),
		"ca_certificate":       text("The PEM text of the certificate that signs the controller's. Also `JUJU_CA_CERT`.", optional),
		"client_id":            text("The ID of a JAAS service account, in place of `username`. Also `JUJU_CLIENT_ID`.", optional),
		"client_secret":        text("The service account's secret. Also `JUJU_CLIENT_SECRET`.", optional, sensitive),
		"controller":           text("The controller in Juju's client store that supplies the missing settings. Also `JUJU_CONTROLLER`.", optional),
		"connection_timeout": text("How long the controller may take to answer for the first time: seconds, or a duration such as `2m`. "+
			"The default is 30 seconds. Also `JUJU_CONNECTION_TIMEOUT`.", optional, parsedBy(transport.ParseTimeout)),
		"skip_failed_deletion": boolean("Turns a failed deletion into a warning, and forgets the object. Also `JUJU_SKIP_FAILED_DELETION`.", optional),
		"controller_mode":      boolean("Not supported: it must be unset or false.", optional),
	}
}

// Terraform 0.12 and 0.13 have no optional attributes in objects, so each entry is a map.
var offeringControllers = shim.Extra{
	Name: "offering_controllers", Type: cty.Map(cty.Map(cty.String)), Sensitive: true,
	Description: "Other controllers whose offers are consumed, by name. Each has `controller_addresses`, a `ca_certificate` if it needs one, " +
		"and either `username` and `password` or `client_id` and `client_secret`.",
}
