// Package admin looks at a controller through Juju's own client packages. It
// shares no code with the provider, so it can be believed about the provider's work.
package admin

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/juju/charm/v12"
	"github.com/juju/juju/api"
	"github.com/juju/juju/api/base"
	"github.com/juju/juju/api/client/client"
	"github.com/juju/juju/api/client/modelmanager"
	"github.com/juju/juju/rpc/params"
	jujuversion "github.com/juju/juju/version"
	"github.com/juju/loggo"
	"github.com/juju/names/v5"
	"github.com/juju/version/v2"
)

const (
	dialTimeout    = 30 * time.Second
	destroyTimeout = 45 * time.Second
)

// Juju's client announces this variable at login. Juju 2.9.45 refuses a client newer than 3.0, and later versions take any.
func init() { jujuversion.Current = version.MustParse("3.0.0") }

// ErrNoModel is the error for a model that does not exist.
var ErrNoModel = errors.New("no such model")

// Controller keeps one connection to the controller and one to each model,
// opened on first use. It is safe for concurrent use.
type Controller struct {
	Account Account

	mu          sync.Mutex
	connections map[string]api.Connection
}

// New returns a Controller that has not connected yet.
func New(account Account) *Controller {
	return &Controller{Account: account, connections: map[string]api.Connection{}}
}

// Connect returns the shared connection to a model, or for "" to the
// controller. The caller must not close it.
func (c *Controller) Connect(modelUUID string) (api.Connection, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if conn, ok := c.connections[modelUUID]; ok {
		select {
		case <-conn.Broken():
			_ = conn.Close() // It reports only what broke it.
			delete(c.connections, modelUUID)
		default:
			return conn, nil
		}
	}
	info := &api.Info{
		Addrs:    c.Account.Addresses,
		CACert:   c.Account.CACert,
		Tag:      names.NewUserTag(c.Account.Username),
		Password: c.Account.Password,
	}
	if modelUUID != "" {
		info.ModelTag = names.NewModelTag(modelUUID)
	}
	conn, err := api.Open(info, api.DialOpts{Timeout: dialTimeout, DialAddressInterval: 50 * time.Millisecond})
	if err != nil {
		return nil, fmt.Errorf("logging in at %s: %w", strings.Join(info.Addrs, ", "), err)
	}
	c.connections[modelUUID] = conn
	return conn, nil
}

// Close closes every connection.
func (c *Controller) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.connections {
		_ = conn.Close() // Those to destroyed models may be broken.
	}
	clear(c.connections)
}

// Models lists the models that the account can see, dying ones included.
func (c *Controller) Models() ([]base.UserModel, error) {
	conn, err := c.Connect("")
	if err != nil {
		return nil, err
	}
	return modelmanager.NewClient(conn).ListModels(c.Account.Username)
}

// Model finds a model by its name, by "owner/name" or by its UUID.
func (c *Controller) Model(reference string) (base.UserModel, error) {
	models, err := c.Models()
	if err != nil {
		return base.UserModel{}, err
	}
	var found []base.UserModel
	for _, model := range models {
		if reference == model.Name || reference == model.Owner+"/"+model.Name || reference == model.UUID {
			found = append(found, model)
		}
	}
	switch len(found) {
	case 0:
		return base.UserModel{}, fmt.Errorf("%w: %s", ErrNoModel, reference)
	case 1:
		return found[0], nil
	default:
		return base.UserModel{}, fmt.Errorf("%d models are named %s: give the owner too", len(found), reference)
	}
}

// Users lists the local users, disabled ones included. Juju's own client fails
// if any of them is removed or disabled while the list is put together.
func (c *Controller) Users() ([]params.UserInfo, error) {
	conn, err := c.Connect("")
	if err != nil {
		return nil, err
	}
	var reply params.UserInfoResults
	err = base.NewFacadeCaller(conn, "UserManager").FacadeCall("UserInfo", params.UserInfoRequest{IncludeDisabled: true}, &reply)
	var users []params.UserInfo
	for _, item := range reply.Results {
		if item.Result != nil {
			users = append(users, *item.Result)
		}
	}
	return users, err
}

// Status returns a model's whole status, with its storage.
func (c *Controller) Status(modelUUID string) (*params.FullStatus, error) {
	conn, err := c.Connect(modelUUID)
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		status, err := client.NewClient(conn, loggo.GetLogger("admin")).Status(&client.StatusArgs{IncludeStorage: true})
		if err == nil {
			fillRevisions(status)
		}
		// Status fails with "not found" when something is removed while it is read. Juju 2.9 also says so of new storage,
		// and without a code.
		if err == nil || !params.IsCodeNotFound(err) && !strings.HasSuffix(err.Error(), " not found") || attempt == 50 {
			return status, err
		}
		time.Sleep(time.Duration(attempt) * 10 * time.Millisecond)
	}
}

// fillRevisions takes each charm's revision from its URL, since Juju 2.9 and early 3 give no other.
func fillRevisions(status *params.FullStatus) {
	for name, application := range status.Applications {
		if url, err := charm.ParseURL(application.Charm); err == nil && application.CharmRev == 0 {
			application.CharmRev = url.Revision
			status.Applications[name] = application
		}
	}
}

// DestroyModel starts to destroy a model and its storage by force. It needs
// a timeout: Juju can wait for ever on an application whose offer was in use.
func (c *Controller) DestroyModel(modelUUID string) error {
	conn, err := c.Connect("")
	if err != nil {
		return err
	}
	yes, noWait := true, time.Duration(0)
	return modelmanager.NewClient(conn).DestroyModel(names.NewModelTag(modelUUID), &yes, &yes, &noWait, new(destroyTimeout))
}
