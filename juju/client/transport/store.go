package transport

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/juju/juju/juju/osenv"
	"gopkg.in/yaml.v3"

	"terraform-provider-juju/juju/canon"
)

// The client store is read here and not with Juju's jujuclient package, which
// takes locks, rewrites old files, and links the whole Kubernetes client.

// storedController is an entry of controllers.yaml.
type storedController struct {
	UUID           string   `yaml:"uuid"`
	Endpoints      []string `yaml:"api-endpoints"`
	PublicHostname string   `yaml:"public-hostname"`
	CACert         string   `yaml:"ca-cert"`
	Proxy          *struct {
		Type   string     `yaml:"type"`
		Config kubeConfig `yaml:"config"`
	} `yaml:"proxy-config"`

	name    value
	file    string
	guessed bool // the addresses were given, and nothing says that they are this controller's
}

// storedAccount is an entry of accounts.yaml.
type storedAccount struct {
	User         string `yaml:"user"`
	Password     string `yaml:"password"`
	SessionToken string `yaml:"access-token"`

	file string
}

func readStoreFile(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s", path)
	}
	if err != nil {
		return nil, fmt.Errorf("the Juju client store cannot be read: %w", err)
	}
	return []byte(canon.FileText(content)), nil
}

func readStoreYAML(path string, into any) error {
	content, err := readStoreFile(path)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s is not valid (%s)", path, canon.YAMLFault(err))
	}
	return nil
}

// controllerName adds the prefix of JUJU_MODEL to the ways to name a controller, as Juju's CLI does.
func (g *given) controllerName() (value, error) {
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
func (g *given) findController(addresses []address) (*storedController, error) {
	name, err := g.controllerName()
	if err != nil {
		return nil, err
	}
	var store struct {
		Controllers map[string]storedController `yaml:"controllers"`
		Current     string                      `yaml:"current-controller"`
	}
	file := osenv.JujuXDGDataHomePath("controllers.yaml")
	if err := readStoreYAML(file, &store); err != nil {
		return nil, err
	}
	known := slices.Sorted(maps.Keys(store.Controllers))
	for _, candidate := range append([]string{store.Current}, known...) {
		if entry := store.Controllers[candidate]; entry.listsAny(addresses) {
			name = name.or(value{candidate, "its address in " + file})
		}
	}
	name = name.or(value{store.Current, "current-controller in " + file})

	entry, ok := store.Controllers[name.text]
	switch {
	case len(known) == 0:
		return nil, fmt.Errorf("%s lists no controller", file)
	case !name.isSet():
		return nil, fmt.Errorf("%s has no current controller; set controller or JUJU_CONTROLLER to one of: %s", file, strings.Join(known, ", "))
	case !ok:
		return nil, fmt.Errorf("the controller %q (from %s) is not in %s, which has: %s", name.text, name.origin, file, strings.Join(known, ", "))
	}
	entry.name, entry.file = name, file
	return &entry, nil
}

func (c *storedController) listsAny(addresses []address) bool {
	return slices.ContainsFunc(c.Endpoints, func(text string) bool {
		a, err := parseAddress(text)
		return err == nil && slices.Contains(addresses, a)
	})
}

// couldBe reports whether the entry has a CA that can tell its controller from others, and ca is no other.
func (c *storedController) couldBe(ca value) bool {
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
	tunnel, err := newKubeTunnel(c.Proxy.Config, c.file)
	if err != nil {
		return nil, err
	}
	return []address{tunnel.address()}, nil
}

// account returns the controller's account, provided that it is the wanted user's.
func (c *storedController) account(wanted value) (storedAccount, error) {
	var store struct {
		Accounts map[string]storedAccount `yaml:"controllers"`
	}
	file := filepath.Join(filepath.Dir(c.file), "accounts.yaml")
	if err := readStoreYAML(file, &store); err != nil {
		return storedAccount{}, err
	}
	account := store.Accounts[c.name.text]
	account.file = file
	switch {
	case account.User == "":
		return account, fmt.Errorf("%s has no account for the controller %q; run `juju login`", file, c.name.text)
	case wanted.isSet() && canon.UserKey(wanted.text) != canon.UserKey(account.User):
		return account, fmt.Errorf("the account in %s is for %q, not %q (from %s)", file, account.User, wanted.text, wanted.origin)
	}
	return account, nil
}

// lendSecret puts the account's password, token or cookies in creds, and says which it was and from where.
func (c *storedController) lendSecret(account storedAccount, creds *credentials) (name, origin string, err error) {
	if account.Password != "" {
		creds.password = account.Password
		return "password", account.file, nil
	}
	creds.advice = "; run `juju login`, or set a password"
	if account.SessionToken != "" {
		creds.sessionToken = account.SessionToken
		return "session token", account.file, nil
	}
	file := filepath.Join(filepath.Dir(c.file), "cookies", c.name.text+".json")
	if creds.jar, err = readCookies(file); err != nil {
		return "", "", fmt.Errorf("%w; run `juju login`", err)
	}
	creds.cookieURL = &url.URL{Scheme: "https", Host: cmp.Or(c.PublicHostname, c.UUID), Path: "/"}
	return "cookies", file, nil
}

// readCookies loads the cookies of `juju login` into a jar that lives in memory only.
func readCookies(path string) (http.CookieJar, error) {
	content, err := readStoreFile(path)
	if err != nil {
		return nil, err
	}
	var entries []struct {
		Name, Value, Domain, Path string
		HostOnly                  bool
		Expires                   time.Time
	}
	if json.Unmarshal(content, &entries) != nil {
		return nil, fmt.Errorf("%s is not a cookie file", path)
	}
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		cookie := &http.Cookie{Name: e.Name, Value: e.Value, Path: e.Path, Expires: e.Expires}
		if !e.HostOnly {
			cookie.Domain = e.Domain
		}
		jar.SetCookies(&url.URL{Scheme: "https", Host: e.Domain}, []*http.Cookie{cookie})
	}
	return jar, nil
}
