package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/juju/juju/juju/osenv"
	"github.com/juju/juju/jujuclient"
	"github.com/juju/juju/version"
	"github.com/juju/utils/v3"

	"terraform-provider-juju/acctest/sandbox/control"
)

// publish writes the files by which clients find the sandbox.
func publish(dir string, info control.Info) error {
	if err := writeClientStore(info); err != nil {
		return fmt.Errorf("writing the client store: %w", err)
	}
	var env []byte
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
			Cloud:          control.MachineCloud,
			CloudRegion:    control.Region,
			AgentVersion:   version.Current.String(),
		}),
		store.SetCurrentController(info.ControllerName),
		store.UpdateAccount(info.ControllerName, jujuclient.AccountDetails{
			User: info.Username, Password: info.Password, LastKnownAccess: "superuser",
		}),
	)
}
