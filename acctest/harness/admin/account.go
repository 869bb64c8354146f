package admin

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/juju/juju/juju/osenv"
	"github.com/juju/juju/jujuclient"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// Account is a way into a controller.
type Account struct {
	Addresses          []string
	CACert             string
	Username, Password string
}

// SandboxAccount is the administrator's, at the API server's own address, where
// nothing is counted, delayed or broken.
func SandboxAccount(info control.Info) Account {
	return Account{Addresses: []string{info.Address}, CACert: info.CACert, Username: info.Username, Password: info.Password}
}

// Through returns the same account at the addresses of a fault proxy.
func (a Account) Through(proxy *faultproxy.Proxy) Account {
	a.Addresses, a.CACert = proxy.Addresses(), proxy.CACert()
	return a
}

// Env returns the variables that give the account to the provider, as NAME=value.
func (a Account) Env() []string {
	return []string{
		"JUJU_CONTROLLER_ADDRESSES=" + strings.Join(a.Addresses, ","),
		"JUJU_CA_CERT=" + a.CACert,
		"JUJU_USERNAME=" + a.Username,
		"JUJU_PASSWORD=" + a.Password,
	}
}

// ExistingAccount is the one that the JUJU_* variables name, or else the one
// for the current controller in Juju's client store.
func ExistingAccount() (Account, error) {
	account := Account{
		Addresses: strings.Fields(strings.ReplaceAll(os.Getenv("JUJU_CONTROLLER_ADDRESSES"), ",", " ")),
		CACert:    os.Getenv("JUJU_CA_CERT"),
	}
	if len(account.Addresses) == 0 {
		var err error
		if account, err = storedAccount(); err != nil {
			return account, fmt.Errorf("JUJU_CONTROLLER_ADDRESSES is not set, and Juju's client store did not help: %w", err)
		}
	}
	account.Username = cmp.Or(os.Getenv("JUJU_USERNAME"), account.Username)
	account.Password = cmp.Or(os.Getenv("JUJU_PASSWORD"), account.Password)
	if !names.IsValidUser(account.Username) || account.Password == "" {
		return account, errors.New("no user name and password for the controller: set JUJU_USERNAME and JUJU_PASSWORD")
	}
	return account, nil
}

func storedAccount() (account Account, err error) {
	osenv.SetJujuXDGDataHome(osenv.JujuXDGDataHomeDir())
	store := jujuclient.NewFileClientStore()
	name := os.Getenv("JUJU_CONTROLLER")
	if name == "" {
		if name, err = store.CurrentController(); err != nil {
			return account, err
		}
	}
	controller, err := store.ControllerByName(name)
	if err != nil {
		return account, err
	}
	user, err := store.AccountDetails(name)
	if err != nil {
		return account, err
	}
	return Account{Addresses: controller.APIEndpoints, CACert: controller.CACert, Username: user.User, Password: user.Password}, nil
}
