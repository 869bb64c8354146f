package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/juju/juju/juju/osenv"
	"github.com/juju/juju/jujuclient"
	"github.com/juju/juju/version"
	"github.com/juju/utils/v3"

	"terraform-provider-juju/acctest/sandbox/control"
)

// otherControllerVariables would send a client to another controller, or make it log in as somebody else.
var otherControllerVariables = []string{"JUJU_CONTROLLER", "JUJU_MODEL", "JUJU_CLIENT_ID", "JUJU_CLIENT_SECRET"}

// environment returns this process's variables, pointed at the sandbox as the file env would.
func environment(info control.Info) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(otherControllerVariables, name)
	})
	return append(inherited, info.Env()...)
}

// publish writes the files by which clients find the sandbox.
func publish(dir string, info control.Info) error {
	if err := writeClientStore(info); err != nil {
		return fmt.Errorf("writing the client store: %w", err)
	}
	env := fmt.Appendf(nil, "unset %s\n", strings.Join(otherControllerVariables, " "))
	for _, variable := range info.Env() {
		name, value, _ := strings.Cut(variable, "=")
		env = fmt.Appendf(env, "export %s=%s\n", name, utils.ShQuote(value))
	}
	if err := utils.AtomicWriteFile(filepath.Join(dir, control.EnvFile), env, 0o600); err != nil {
		return err
	}
	data, err := json.MarshalIndent(info, "", "  ")
	if err != nil {
		return err
	}
	return utils.AtomicWriteFile(filepath.Join(dir, control.InfoFile), data, 0o600)
}

// unpublish removes the files that would lead clients to a sandbox that has gone.
func unpublish(dir string) {
	_ = os.Remove(filepath.Join(dir, control.InfoFile))
	_ = os.Remove(filepath.Join(dir, control.EnvFile))
}

func writeClientStore(info control.Info) error {
	if err := os.MkdirAll(info.StoreDir, 0o700); err != nil {
		return err
	}
	// Juju locks a store with a file in TMPDIR that it never removes, and each run would leave another.
	defer setenv("TMPDIR", info.StoreDir)()
	osenv.SetJujuXDGDataHome(info.StoreDir)
	store := jujuclient.NewFileClientStore()
	// An earlier run in this folder leaves a controller of the same name.
	if err := store.RemoveController(info.ControllerName); err != nil {
		return err
	}
	return errors.Join(
		store.AddController(info.ControllerName, jujuclient.ControllerDetails{
			ControllerUUID: info.ControllerUUID,
			APIEndpoints:   info.FrontAddresses,
			CACert:         info.FrontCACert,
			Cloud:          info.Cloud,
			CloudRegion:    control.Region,
			AgentVersion:   version.Current.String(),
		}),
		store.SetCurrentController(info.ControllerName),
		store.UpdateAccount(info.ControllerName, jujuclient.AccountDetails{
			User: info.Username, Password: info.Password, LastKnownAccess: "superuser",
		}),
	)
}

// setenv fails only for a name that is not valid.
func setenv(name, value string) (restore func()) {
	former, wasSet := os.LookupEnv(name)
	_ = os.Setenv(name, value)
	return func() {
		if _ = os.Unsetenv(name); wasSet {
			_ = os.Setenv(name, former)
		}
	}
}
