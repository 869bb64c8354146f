package client

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// SecretBackend is a store outside the controller, such as Vault, for the content of secrets. Its config is never read.
type SecretBackend struct {
	Name, Type string
	// TokenRotateInterval is zero if the token is never rotated.
	TokenRotateInterval time.Duration
	// Secrets counts the secrets that have content in it.
	Secrets int
}

// SecretBackend reads a backend.
func (c *Client) SecretBackend(ctx context.Context, name string) (SecretBackend, error) {
	raw, err := c.listSecretBackend(ctx, name, false)
	backend := SecretBackend{Name: raw.Result.Name, Type: raw.Result.BackendType, Secrets: raw.NumSecrets}
	if interval := raw.Result.TokenRotateInterval; interval != nil {
		backend.TokenRotateInterval = *interval
	}
	return backend, err
}

// listSecretBackend names the backend in its request, since Juju pings each one that it lists.
func (c *Client) listSecretBackend(ctx context.Context, name string, reveal bool) (none params.SecretBackendResult, err error) {
	if err := c.Require(ctx, transport.SecretBackends); err != nil {
		return none, err
	}
	reply, err := read[params.ListSecretBackendsResults](ctx, c.controller, "SecretBackends", "ListSecretBackends",
		params.ListSecretBackendsArgs{Names: []string{name}, Reveal: reveal})
	for _, item := range reply.Results {
		if item.Error != nil { // such an item has no name, so it may be the wanted one
			err = item.Error
		} else if item.Result.Name == name {
			return item, nil
		}
	}
	return none, cmp.Or[error](err, &NotFoundError{"secret backend", name})
}

func (c *Client) uniqueSecretBackend(name string) uniqueObject {
	return uniqueObject{&AlreadyExistsError{"secret backend", name, name}, func(ctx context.Context) error {
		_, err := c.SecretBackend(ctx, name)
		return err
	}}
}

// AddSecretBackend adds a backend that the controller can reach, and refuses a name that is in use.
func (c *Client) AddSecretBackend(ctx context.Context, backend SecretBackend, config map[string]string) error {
	raw := params.SecretBackend{Name: backend.Name, BackendType: backend.Type, Config: configArgs(config)}
	if backend.TokenRotateInterval > 0 {
		raw.TokenRotateInterval = &backend.TokenRotateInterval
	}
	args := params.AddSecretBackendArgs{Args: []params.AddSecretBackendArg{{SecretBackend: raw}}}
	return c.createUnique(ctx, c.controller, c.uniqueSecretBackend(backend.Name), func(conn *transport.Conn) error {
		return hideValues(callItems(conn, "SecretBackends", "AddSecretBackends", args), config)
	})
}

func updateSecretBackendCall(arg params.UpdateSecretBackendArg) func(*transport.Conn) error {
	args := params.UpdateSecretBackendArgs{Args: []params.UpdateSecretBackendArg{arg}}
	return bulkCall("SecretBackends", "UpdateSecretBackends", args)
}

// RenameSecretBackend gives a backend a name that no other has. Juju 3 fails on a backend whose token is never rotated, so
// there the request also sets a long rotation interval. The caller must then end that with SetTokenRotateInterval.
func (c *Client) RenameSecretBackend(ctx context.Context, from, to string, rotates bool) (addedRotation bool, err error) {
	renamed := c.uniqueSecretBackend(to)
	if err := renamed.requireFree(ctx); err != nil {
		return false, err
	}
	plain, err := c.Can(ctx, transport.RenamesAnyBackend)
	if err != nil {
		return false, err
	}
	arg := params.UpdateSecretBackendArg{Name: from, NameChange: &to}
	if !rotates && !plain {
		arg.TokenRotateInterval = new(48 * time.Hour)
	}
	request := writeRequest{send: updateSecretBackendCall(arg), tookEffect: renamed.exists, resend: resendIfNoEffect}
	return arg.TokenRotateInterval != nil, request.confirm(ctx, c.controller)
}

// SetTokenRotateInterval sets how often Juju rotates a backend's token. Zero ends the rotation.
func (c *Client) SetTokenRotateInterval(ctx context.Context, name string, interval time.Duration) error {
	return c.controller.Write(ctx, updateSecretBackendCall(params.UpdateSecretBackendArg{Name: name, TokenRotateInterval: &interval}))
}

// ConfigureSecretBackend gives a backend this config, and resets every other key.
func (c *Client) ConfigureSecretBackend(ctx context.Context, name string, config map[string]string) error {
	// Juju leaves even the names of secret keys out unless it is asked to reveal them.
	current, err := c.listSecretBackend(ctx, name, true)
	if err != nil {
		return err
	}
	reset := slices.DeleteFunc(slices.Sorted(maps.Keys(current.Result.Config)), func(key string) bool {
		_, kept := config[key]
		return kept
	})
	update := updateSecretBackendCall(params.UpdateSecretBackendArg{Name: name, Config: configArgs(config), Reset: reset})
	return c.controller.Write(ctx, func(conn *transport.Conn) error { return hideValues(update(conn), config) })
}

// SecretBackend returns the name of the model's backend, or "" if the controller has no such setting.
func (m *Model) SecretBackend(ctx context.Context) (string, error) {
	settings, err := m.Config(ctx)
	return settings[SecretBackendKey].Text(), err
}

// ChooseSecretBackend gives the model a backend, or the default for "". Juju moves the secrets there by itself.
func (m *Model) ChooseSecretBackend(ctx context.Context, name string) error {
	if err := m.Require(ctx, transport.ModelSecretBackend); err != nil {
		return err
	}
	if name == "" {
		return m.ChangeConfig(ctx, nil, []string{SecretBackendKey})
	}
	if canon.SecretBackendEqual(name, canon.AutoSecretBackend, m.Kubernetes()) { // Juju 3 does not find its own backend by name
		name = canon.AutoSecretBackend
	}
	return m.ChangeConfig(ctx, map[string]string{SecretBackendKey: name}, nil)
}
