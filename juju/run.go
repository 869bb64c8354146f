package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/shim"
)

// run is what the resources of one provider block share during one plan or apply.
type run struct {
	// controller is nil while the provider's settings are not known.
	controller         *client.Client
	offering           map[string]*client.Client
	skipFailedDeletion bool

	// checks limits the questions that plan checks ask.
	checks    *transport.AnswerLimit
	notes     notes
	handovers handovers
	// interrupted ends at Ctrl-C. It is nil until the provider is configured.
	interrupted context.Context
}

var errSettingsUnknown = errors.New("the provider's settings are not known until apply; " +
	"give this a depends_on for what supplies them, or apply that first with -target")

// configure reads the provider block. It dials nothing.
func configure(x *shim.Exchange) *run {
	const summary = "Cannot configure the Juju provider"
	r := &run{checks: newCheckLimit(), interrupted: watchInterrupt()}
	if x.Config.At("controller_mode").Bool() {
		x.Fail("controller_mode", summary, "controller_mode is not supported: this provider does not bootstrap controllers.")
		return r
	}
	if !x.Config.Known() {
		return r
	}
	block := x.Config.Entries()
	in := connectionInput(block)
	in.Controller, in.ConnectionTimeout = block["controller"].String(), block["connection_timeout"].String()
	settings, err := transport.Discover(in)
	if err == nil {
		r.offering, err = offeringClients(block["offering_controllers"], settings)
	}
	if skip := block["skip_failed_deletion"]; !skip.Null() {
		r.skipFailedDeletion = skip.Bool()
	} else if err == nil {
		r.skipFailedDeletion, err = switchedOn("JUJU_SKIP_FAILED_DELETION")
	}
	if err != nil {
		x.Fail("", summary, sentence(err))
		return r
	}
	r.controller = client.New(settings)
	return r
}

var connectionFields = []string{"controller_addresses", "username", "password", "ca_certificate", "client_id", "client_secret"}

func connectionInput(fields map[string]shim.Value) transport.Input {
	field := func(name string) string {
		if value, ok := fields[name]; ok {
			return value.String()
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
				return nil, unknownName(origin, "setting", field, connectionFields)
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

// offeringController returns the client of a controller in offering_controllers, or the provider's own for "".
func (r *run) offeringController(name string) (*client.Client, error) {
	if name == "" {
		return r.controller, nil
	}
	if found, ok := r.offering[name]; ok {
		return found, nil
	}
	return nil, unknownName("the provider's offering_controllers", "controller", name, slices.Collect(maps.Keys(r.offering)))
}

// switchedOn reads an environment variable that is true or false.
func switchedOn(variable string) (bool, error) {
	switch value := strings.ToLower(strings.TrimSpace(os.Getenv(variable))); value {
	case "", "no", "off":
		return false, nil
	case "yes", "on":
		return true, nil
	default:
		on, err := strconv.ParseBool(value)
		if err != nil {
			return false, fmt.Errorf("%s is %q: it must be true or false", variable, value)
		}
		return on, nil
	}
}

// offerHost returns the entry of offering_controllers that has an offer, or "" for the provider's own controller.
// A URL's prefix counts only if it names an entry, since Juju's CLI puts one before local offers too.
func (r *run) offerHost(named string, url canon.OfferURL) string {
	if _, known := r.offering[url.Controller]; named == "" && known {
		return url.Controller
	}
	return named
}
