package harness

import (
	"os"
	"path/filepath"

	"github.com/juju/juju/jujuclient"
	"gopkg.in/yaml.v3"
)

// StoredController is the controller's name in the store that UseClientStore writes.
const StoredController = "stored"

// UseClientStore makes the provider find the controller in a Juju client store
// in the test's home, and not in variables. It returns the store's folder.
func (tf *Test) UseClientStore() string {
	tf.t.Helper()
	tf.ForgetController()
	dir := filepath.Join(tf.Workspace.Home, ".local", "share", "juju")
	tf.Must(os.MkdirAll(dir, 0o700))
	write := func(name string, document any) {
		content, err := yaml.Marshal(document)
		tf.Must(err)
		tf.Must(os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	write("controllers.yaml", jujuclient.Controllers{
		CurrentController: StoredController,
		Controllers: map[string]jujuclient.ControllerDetails{
			StoredController: {ControllerUUID: tf.ControllerUUID, APIEndpoints: tf.Account.Addresses, CACert: tf.Account.CACert},
		},
	})
	write("accounts.yaml", map[string]map[string]jujuclient.AccountDetails{
		"controllers": {StoredController: {User: tf.Account.Username, Password: tf.Account.Password}},
	})
	return dir
}
