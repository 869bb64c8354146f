package transport

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/clientstore"
)

// storedController is the entry of the client store that the settings are completed from.
type storedController struct {
	clientstore.Controller
	name       value
	file       string
	unverified bool // the addresses were given, and nothing says that they are this controller's
}

// controllerName adds the prefix of JUJU_MODEL to the ways to name a controller, as Juju's CLI does.
func (g *rawSettings) controllerName() (value, error) {
	named := g.controller
	prefix, _, qualified := strings.Cut(trim(os.Getenv("JUJU_MODEL")), ":")
	if !qualified || prefix == "" || named.origin == g.block {
		return named, nil
	}
	if named.isSet() && named.text != prefix {
		return named, fmt.Errorf("JUJU_MODEL names the controller %q while JUJU_CONTROLLER names %q", prefix, named.text)
	}
	return named.or(value{prefix, "JUJU_MODEL"}), nil
}

// findController returns the named entry, else the one with any of the addresses, else the current one.
func (g *rawSettings) findController(addresses []address) (*storedController, error) {
	name, err := g.controllerName()
	if err != nil {
		return nil, err
	}
	store, err := clientstore.ReadControllers()
	if err != nil {
		return nil, err
	}
	file := store.File
	known := slices.Sorted(maps.Keys(store.Controllers))
	for _, candidate := range append([]string{store.Current}, known...) {
		if listsAny(store.Controllers[candidate], addresses) {
			name = name.or(value{candidate, "its address in " + file})
		}
	}
	name = name.or(value{store.Current, "current-controller in " + file})

	entry, ok := store.Controllers[name.text]
	switch {
	case len(known) == 0:
		return nil, fmt.Errorf("%s lists no controller", file)
	case !name.isSet():
		return nil, fmt.Errorf("%s has no current controller; set controller or JUJU_CONTROLLER to one of: %s",
			file, strings.Join(known, ", "))
	case !ok:
		return nil, fmt.Errorf("the controller %q (from %s) is not in %s, which has: %s",
			name.text, name.origin, file, strings.Join(known, ", "))
	}
	return &storedController{Controller: entry, name: name, file: file}, nil
}

func listsAny(c clientstore.Controller, addresses []address) bool {
	return slices.ContainsFunc(c.Endpoints, func(text string) bool {
		a, err := parseAddress(text)
		return err == nil && slices.Contains(addresses, a)
	})
}

// matchesCA reports whether the entry has a CA certificate of its own, and ca is either not set or part of it.
func (c *storedController) matchesCA(ca value) bool {
	ours, err := parseTrust(value{text: c.CACert})
	if err != nil || ours.roots == nil {
		return false
	}
	theirs, err := parseTrust(ca)
	return err != nil || strings.Contains(ours.pem, theirs.pem) // a damaged ca gets its own error later
}

// addresses gives the Kubernetes tunnel alone if there is one, as Juju's CLI does.
func (c *storedController) addresses() ([]address, error) {
	if c.Proxy == nil {
		return parseAddresses(value{strings.Join(c.Endpoints, ","), c.file})
	}
	if c.Proxy.Type != "kubernetes-port-forward" {
		return nil, fmt.Errorf("proxy-config in %s has the unknown type %q", c.file, c.Proxy.Type)
	}
	tunnel, err := newPortForward(c.Proxy.Config, c.file)
	if err != nil {
		return nil, err
	}
	return []address{tunnel.address()}, nil
}

// account returns the controller's account, provided that it is the wanted user's.
func (c *storedController) account(wanted value) (clientstore.Account, error) {
	account, err := clientstore.ReadAccount(c.name.text)
	file := account.File
	switch {
	case err != nil:
		return account, err
	case account.User == "":
		return account, fmt.Errorf("%s has no account for the controller %q; run `juju login`", file, c.name.text)
	case wanted.isSet() && canon.UserKey(wanted.text) != canon.UserKey(account.User):
		return account, fmt.Errorf("the account in %s is for %q, not %q (from %s)", file, account.User, wanted.text, wanted.origin)
	}
	return account, nil
}

// useStoredSecret puts the account's password, token or cookies in creds, and says which it was and from where.
func (c *storedController) useStoredSecret(account clientstore.Account, creds *credentials) (name, origin string, err error) {
	if account.Password != "" {
		creds.password = account.Password
		return "password", account.File, nil
	}
	creds.advice = "; run `juju login`, or set a password"
	if account.SessionToken != "" {
		creds.sessionToken = account.SessionToken
		return "session token", account.File, nil
	}
	file := clientstore.CookieFile(c.name.text)
	if creds.jar, err = clientstore.ReadCookies(file); err != nil {
		return "", "", fmt.Errorf("%w; run `juju login`", err)
	}
	creds.cookieURL = &url.URL{Scheme: "https", Host: cmp.Or(c.PublicHostname, c.UUID), Path: "/"}
	return "cookies", file, nil
}
