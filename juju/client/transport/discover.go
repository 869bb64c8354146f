package transport

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/juju/names/v5"
)

// Input is the provider block. An empty field is not set.
type Input struct {
	Addresses, Username, Password, CACertificate string
	ClientID, ClientSecret                       string
	Controller, ConnectionTimeout                string

	// Origin is what messages call these fields' source, if it is not the provider block.
	Origin string
}

// rawSettings holds the settings as text, each with its origin.
type rawSettings struct {
	block string // the origin of the fields that came in the Input

	addresses, username, password, caCertificate value
	clientID, clientSecret                       value
	controller, timeout                          value
}

// Discover takes each field from in, else from the environment, else from Juju's client store.
// It reads the store only for what is missing, never writes it, and dials nothing.
func Discover(in Input) (*Settings, error) {
	g := gather(in, cmp.Or(in.Origin, "the provider block"), os.Getenv)
	if err := g.chooseLogin(); err != nil {
		return nil, err
	}
	stored, err := g.consultStore()
	if err != nil {
		return nil, err
	}
	return g.settings(stored)
}

// Explicit uses only what in gives. Errors name origin as its source.
func Explicit(in Input, origin string) (*Settings, error) {
	g := gather(in, origin, func(string) string { return "" })
	if err := g.chooseLogin(); err != nil {
		return nil, err
	}
	if !g.addresses.isSet() {
		return nil, fmt.Errorf("controller_addresses is not set in %s", origin)
	}
	if !g.hasLogin() {
		return nil, fmt.Errorf("%s needs username and password, or client_id and client_secret", origin)
	}
	return g.settings(nil)
}

func gather(in Input, origin string, getenv func(string) string) rawSettings {
	field := func(text, variable string, clean func(string) string) value {
		return value{clean(text), origin}.or(value{clean(getenv(variable)), variable})
	}
	// A password may begin or end with a space, but a line end comes from the file that it was read from.
	line := func(text string) string { return strings.TrimRight(strings.TrimPrefix(text, byteOrderMark), "\r\n") }
	return rawSettings{
		block:         origin,
		addresses:     field(in.Addresses, "JUJU_CONTROLLER_ADDRESSES", trim),
		username:      field(in.Username, "JUJU_USERNAME", trim),
		password:      field(in.Password, "JUJU_PASSWORD", line),
		caCertificate: field(in.CACertificate, "JUJU_CA_CERT", trim),
		clientID:      field(in.ClientID, "JUJU_CLIENT_ID", trim),
		clientSecret:  field(in.ClientSecret, "JUJU_CLIENT_SECRET", trim),
		controller:    field(in.Controller, "JUJU_CONTROLLER", trim),
		timeout:       field(in.ConnectionTimeout, "JUJU_CONNECTION_TIMEOUT", trim),
	}
}

func (g *rawSettings) hasLogin() bool {
	return g.clientID.isSet() || (g.username.isSet() && g.password.isSet())
}

// chooseLogin keeps one way to log in. One that the block names wins over one in the environment.
func (g *rawSettings) chooseLogin() error {
	inBlock := func(a, b value) bool { return a.origin == g.block || b.origin == g.block }
	user, client := g.username.or(g.password), g.clientID.or(g.clientSecret)
	if user.isSet() && client.isSet() {
		switch userInBlock := inBlock(g.username, g.password); {
		case userInBlock == inBlock(g.clientID, g.clientSecret):
			return fmt.Errorf("set either username and password (from %s) or client_id and client_secret (from %s), not both",
				user.origin, client.origin)
		case userInBlock:
			g.clientID, g.clientSecret = value{}, value{}
		default:
			g.username, g.password = value{}, value{}
		}
	}
	switch {
	case g.clientID.isSet() && !g.clientSecret.isSet():
		return fmt.Errorf("client_id is set in %s, but client_secret is not", g.clientID.origin)
	case g.clientSecret.isSet() && !g.clientID.isSet():
		return fmt.Errorf("client_secret is set in %s, but client_id is not", g.clientSecret.origin)
	}
	return nil
}

// consultStore returns the store's entry for the controller, or nil if it is not needed.
func (g *rawSettings) consultStore() (*storedController, error) {
	namedInBlock := g.controller.origin == g.block
	enough := g.addresses.isSet() && g.hasLogin() && !namedInBlock
	if enough && g.caCertificate.isSet() {
		return nil, nil
	}
	var addresses []address
	if g.addresses.isSet() {
		var err error
		if addresses, err = parseAddresses(g.addresses); err != nil {
			return nil, err
		}
	}
	stored, err := g.findController(addresses)
	addressesFromEnvironment := g.addresses.isSet() && g.addresses.origin != g.block
	switch {
	case err != nil && enough:
		return nil, nil // only a CA certificate was missing, and a public one needs none
	case err != nil && namedInBlock:
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%s, and %w", g.missing(), err)
	case namedInBlock && addressesFromEnvironment && !listsAny(stored.Controller, addresses):
		return nil, fmt.Errorf("%s names the controller %q, but %s holds none of its addresses; unset one of the two",
			g.block, stored.name.text, g.addresses.origin)
	}
	stored.unverified = g.addresses.isSet() && !namedInBlock && !listsAny(stored.Controller, addresses)
	if stored.unverified && !stored.matchesCA(g.caCertificate) {
		if enough {
			return nil, nil
		}
		return nil, fmt.Errorf("%s, and the controller %q in %s is not the one at %s",
			g.missing(), stored.name.text, stored.file, joinAddresses(addresses))
	}
	return stored, nil
}

func (g *rawSettings) missing() string {
	if !g.addresses.isSet() {
		return "controller_addresses is not set in the provider block or in JUJU_CONTROLLER_ADDRESSES"
	}
	return g.missingLogin()
}

func (g *rawSettings) missingLogin() string {
	if !g.username.isSet() {
		return "username is not set in the provider block or in JUJU_USERNAME"
	}
	return "password is not set in the provider block or in JUJU_PASSWORD"
}

// settings parses what was given, and fills the gaps from stored, which may be nil if there are none.
func (g *rawSettings) settings(stored *storedController) (*Settings, error) {
	s := &Settings{}
	if stored != nil && (!stored.unverified || !g.hasLogin()) {
		s.describe("controller", stored.name.text, stored.name.origin)
	}
	err := errors.Join(g.setAddresses(s, stored), g.setTrust(s, stored), g.setCredentials(s, stored), g.setTimeout(s))
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (g *rawSettings) setAddresses(s *Settings, stored *storedController) (err error) {
	if g.addresses.isSet() {
		s.addressOrigin = g.addresses.origin
		s.addresses, err = parseAddresses(g.addresses)
	} else {
		s.addressOrigin = stored.file
		s.addresses, err = stored.addresses()
	}
	s.describe("controller_addresses", joinAddresses(s.addresses), s.addressOrigin)
	return err
}

func (g *rawSettings) setTrust(s *Settings, stored *storedController) (err error) {
	if g.caCertificate.isSet() || stored == nil {
		s.trust, err = parseTrust(g.caCertificate)
	} else {
		s.trust, err = parseTrust(value{stored.CACert, stored.file})
		if stored.unverified {
			// The stored password may go only to a server with a certificate from the stored CA. So the system's
			// authorities count only if the user gave a login of their own.
			s.trust.public = g.hasLogin()
		} else {
			s.trust.publicName = stored.PublicHostname
			s.trust.public = s.trust.public || stored.PublicHostname != ""
		}
	}
	if s.trust.roots == nil {
		s.describe("ca_certificate", "the system's authorities", "the default")
	} else {
		s.describe("ca_certificate", "PEM text", s.trust.origin)
	}
	return err
}

func (g *rawSettings) setCredentials(s *Settings, stored *storedController) error {
	c := &s.credentials
	if g.clientID.isSet() {
		c.clientID, c.clientSecret = g.clientID.text, g.clientSecret.text
		c.description = fmt.Sprintf("client %q (client_id from %s, client_secret from %s)",
			c.clientID, g.clientID.origin, g.clientSecret.origin)
		s.describe("client_id", c.clientID, g.clientID.origin)
		s.describe("client_secret", hidden, g.clientSecret.origin)
		return nil
	}
	user, secret, secretName := g.username, g.password, "password"
	c.password = secret.text
	if !g.hasLogin() {
		account, err := stored.account(g.username)
		if err != nil {
			return fmt.Errorf("%s, and %w", g.missingLogin(), err)
		}
		user = user.or(value{account.User, account.File})
		if !secret.isSet() {
			if secretName, secret.origin, err = stored.useStoredSecret(account, c); err != nil {
				return fmt.Errorf("password is not set in the provider block or in JUJU_PASSWORD, and %w", err)
			}
		}
	}
	if !names.IsValidUser(user.text) {
		return fmt.Errorf("username %q from %s is not a valid Juju user name", user.text, user.origin)
	}
	c.user = names.NewUserTag(user.text).Id()
	c.description = fmt.Sprintf("%q (username from %s, %s from %s)", c.user, user.origin, secretName, secret.origin)
	s.describe("username", c.user, user.origin)
	s.describe(secretName, hidden, secret.origin)
	return nil
}

func (g *rawSettings) setTimeout(s *Settings) (err error) {
	timeout := g.timeout.or(value{defaultConnectionTimeout.String(), "the default"})
	if s.connectionTimeout, err = ParseTimeout(timeout.text); err != nil {
		return fmt.Errorf("connection_timeout from %s: %w", timeout.origin, err)
	}
	s.describe("connection_timeout", s.connectionTimeout.String(), timeout.origin)
	return nil
}
