package harness

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/juju/juju/api/client/cloud"
	"github.com/juju/juju/api/client/modelmanager"
	"github.com/juju/juju/api/client/spaces"
	jujucloud "github.com/juju/juju/cloud"

	"terraform-provider-juju/acctest/harness/admin"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/juju/client/transport"
)

// charmFolders are served by every sandbox of the suite.
var charmFolders = []string{"acctest/testdata/charms", "examples/sunbeam-style/charms"}

// controller is one that the tests share, and what is known of it.
type controller struct {
	account admin.Account
	sandbox *control.Sandbox // nil for an existing controller

	uuid, address                 string
	machineCloud, kubernetesCloud string
	knowsNoble                    bool // Juju 2.9.45 is older than Ubuntu 24.04
	superuser                     bool
	usesIdleMachines              bool
	hasSubnets                    bool
	capabilities                  transport.Capabilities
	// lastingModel is the UUID of a model that no test removes, if the account can see one.
	lastingModel string
}

func (c *controller) anyCloud() string { return cmp.Or(c.machineCloud, c.kubernetesCloud) }

func startSandbox(name string) (*controller, error) {
	options := control.Options{Name: name}
	for _, folder := range charmFolders {
		path, err := repositoryPath(folder)
		if err != nil {
			return nil, err
		}
		options.Charms = append(options.Charms, path)
	}
	sandbox, err := control.Start(suite.ctx, options)
	if err != nil {
		return nil, err
	}
	atExit(sandbox.Stop)
	c := &controller{account: admin.SandboxAccount(sandbox.Info), sandbox: sandbox}
	return c, c.inspect()
}

func findExisting() (*controller, error) {
	account, err := admin.ExistingAccount()
	if err != nil {
		return nil, err
	}
	c := &controller{account: account}
	if err := c.inspect(); err != nil {
		return nil, err
	}
	return c, c.checkCharmhub()
}

// checkCharmhub keeps the tests from deploying strangers' charms that share the
// names of ours. Only a superuser can read the default, so others are asked for their word.
func (c *controller) checkCharmhub() error {
	url := os.Getenv("CHARMHUB_URL")
	if c.superuser {
		view := admin.New(c.account)
		defer view.Close()
		conn, err := view.Connect("")
		if err != nil {
			return err
		}
		defaults, err := modelmanager.NewClient(conn).ModelDefaults(c.anyCloud())
		if err != nil {
			return err
		}
		url, _ = defaults["charmhub-url"].Controller.(string)
	}
	if url == "" {
		return errors.New(`the controller's new models must take charms from "make charmhub": see docs/guides/testing-on-lxd.md`)
	}
	return nil
}

func (c *controller) inspect() error {
	view := admin.New(c.account)
	defer view.Close()
	conn, err := view.Connect("")
	if err != nil {
		return err
	}
	c.uuid, c.address = conn.ControllerTag().Id(), conn.Addr().Host
	number, _ := conn.ServerVersion()
	c.knowsNoble, c.usesIdleMachines = number.Major > 2, number.Major < 4
	c.superuser = conn.ControllerAccess() == "superuser"
	models, err := view.Models()
	if err != nil {
		return err
	}
	for _, model := range models {
		if c.lastingModel == "" && !strings.HasPrefix(model.Name, Prefix) {
			c.lastingModel = model.UUID
		}
	}
	if c.capabilities, err = c.capabilitiesOf(c.account); err != nil {
		return err
	}
	clouds, err := cloud.NewClient(conn).Clouds()
	if err != nil {
		return err
	}
	isKubernetes := map[string]bool{}
	for tag, details := range clouds {
		if !strings.HasPrefix(tag.Id(), Prefix) {
			isKubernetes[tag.Id()] = jujucloud.CloudIsCAAS(details)
		}
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(isKubernetes))) {
		if isKubernetes[name] {
			c.kubernetesCloud = name
		} else {
			c.machineCloud = name
		}
	}
	c.hasSubnets, err = c.findSubnets(view)
	return err
}

// findSubnets reports whether the cloud has control.Subnets. Only a model can tell.
func (c *controller) findSubnets(view *admin.Controller) (bool, error) {
	if c.sandbox != nil || c.lastingModel == "" || c.machineCloud == "" {
		return c.sandbox != nil, nil
	}
	conn, err := view.Connect(c.lastingModel)
	if err != nil {
		return false, err
	}
	all, err := spaces.NewAPI(conn).ListSpaces()
	missing := slices.Clone(control.Subnets)
	for _, space := range all {
		for _, subnet := range space.Subnets {
			missing = slices.DeleteFunc(missing, func(cidr string) bool { return cidr == subnet.CIDR })
		}
	}
	return len(missing) == 0, err
}

// capabilitiesOf logs in as the provider does, since Juju's own client hides the facade versions that it lacks.
func (c *controller) capabilitiesOf(account admin.Account) (transport.Capabilities, error) {
	settings, err := transport.Explicit(transport.Input{
		Addresses: strings.Join(account.Addresses, ","), CACertificate: account.CACert, Username: account.Username, Password: account.Password,
	}, "the tests' account")
	if err != nil {
		return nil, err
	}
	pool := transport.New(settings)
	defer pool.Close()
	if c.lastingModel == "" { // only a login to a model shows its facades, so the tests that need one are skipped
		return pool.Controller().Capabilities(suite.ctx)
	}
	return pool.Model(c.lastingModel).Capabilities(suite.ctx)
}
