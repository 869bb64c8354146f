// Package clientstore reads the files that Juju's CLI keeps on this machine, and edits credentials.yaml. It replaces
// Juju's jujuclient package, which takes locks to read, rewrites old files, and links the whole Kubernetes client.
package clientstore

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"time"

	"github.com/juju/juju/juju/osenv"
	"gopkg.in/yaml.v3"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/localfile"
)

// Controllers is the content of controllers.yaml.
type Controllers struct {
	Controllers map[string]Controller `yaml:"controllers"`
	Current     string                `yaml:"current-controller"`
	File        string                `yaml:"-"`
}

// Controller is an entry of controllers.yaml.
type Controller struct {
	UUID           string   `yaml:"uuid"`
	Endpoints      []string `yaml:"api-endpoints"`
	PublicHostname string   `yaml:"public-hostname"`
	CACert         string   `yaml:"ca-cert"`
	Proxy          *struct {
		Type   string          `yaml:"type"`
		Config KubernetesProxy `yaml:"config"`
	} `yaml:"proxy-config"`
}

// KubernetesProxy is the proxy-config that Juju stores for a controller that runs in Kubernetes.
type KubernetesProxy struct {
	APIHost    string `yaml:"api-host"`
	CACert     string `yaml:"ca-cert"`
	Namespace  string `yaml:"namespace"`
	RemotePort string `yaml:"remote-port"`
	Service    string `yaml:"service"`
	Token      string `yaml:"service-account-token"`
}

// Account is an entry of accounts.yaml.
type Account struct {
	User         string `yaml:"user"`
	Password     string `yaml:"password"`
	SessionToken string `yaml:"access-token"`
	File         string `yaml:"-"`
}

// ReadControllers reads controllers.yaml.
func ReadControllers() (Controllers, error) {
	store := Controllers{File: osenv.JujuXDGDataHomePath("controllers.yaml")}
	err := readStoreYAML(store.File, &store)
	return store, err
}

// ReadAccount reads the account for a controller. Its User is "" if there is none.
func ReadAccount(controller string) (Account, error) {
	var store struct {
		Accounts map[string]Account `yaml:"controllers"`
	}
	file := osenv.JujuXDGDataHomePath("accounts.yaml")
	err := readStoreYAML(file, &store)
	account := store.Accounts[controller]
	account.File = file
	return account, err
}

// CookieFile returns the path at which `juju login` keeps the cookies for a controller.
func CookieFile(controller string) string {
	return osenv.JujuXDGDataHomePath("cookies", controller+".json")
}

// ReadCookies loads the cookies of `juju login` into a jar that lives in memory only.
func ReadCookies(path string) (http.CookieJar, error) {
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

func readStoreFile(path string) ([]byte, error) {
	content, err := localfile.Small.Read(path)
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
