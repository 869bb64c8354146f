package client

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// ModelSetting is the value of one model config key.
type ModelSetting struct {
	key        string
	value      params.ConfigValue
	kubernetes bool // the model's type says what the secret backend "auto" stands for
}

// Text returns the value as a configuration would write it.
func (s ModelSetting) Text() string { return canon.FormatValue(s.value.Value) }

// Holds reports whether the setting has the value that was written.
func (s ModelSetting) Holds(written string) bool {
	if s.key == SecretBackendKey {
		return canon.SecretBackendEqual(written, s.Text(), s.kubernetes)
	}
	return canon.ModelConfigEqual(s.key, written, s.value.Value)
}

// Chosen reports whether somebody set the key on this model. It is false for defaults, and for keys that Juju sets
// itself, such as "uuid".
func (s ModelSetting) Chosen() bool {
	setByJuju := []string{"name", "uuid", "type", AgentVersionKey, "default-series", SecretBackendKey}
	return s.SetOnModel() && !slices.Contains(setByJuju, s.key) && !canon.ModelConfigFilledIn(s.key, s.Text())
}

// SetOnModel reports whether the model has a value of its own for the key, whoever set it.
func (s ModelSetting) SetOnModel() bool { return s.value.Source == "model" }

// Config reads every config key of the model, inherited ones included.
func (m *Model) Config(ctx context.Context) (map[string]ModelSetting, error) {
	values, err := m.config.Current(ctx)
	settings := make(map[string]ModelSetting, len(values))
	for key, value := range values {
		settings[key] = ModelSetting{key, value, m.Kubernetes()}
	}
	if err != nil {
		return nil, err
	}
	if apart, err := m.Can(ctx, transport.SecretBackendCalls); err != nil || !apart {
		return settings, err
	}
	backend, err := read[params.StringResult](ctx, m.session, "ModelConfig", "GetModelSecretBackend", nil)
	if err == nil && backend.Error != nil {
		err = backend.Error
	}
	settings[SecretBackendKey] = ModelSetting{SecretBackendKey, params.ConfigValue{Value: backend.Result}, m.Kubernetes()}
	return settings, err
}

// SecretBackendKey is part of a model's config, also where the controller has calls of their own for it.
const SecretBackendKey = "secret-backend"

// SetSecretBackend sets the backend on a controller that does not take it as config, and otherwise does nothing.
func (m *Model) SetSecretBackend(ctx context.Context, name string) error {
	if apart, err := m.Can(ctx, transport.SecretBackendCalls); err != nil || !apart {
		return err
	}
	if name == "" || canon.SecretBackendEqual(name, canon.AutoSecretBackend, m.Kubernetes()) {
		name = canon.AutoSecretBackend // such a controller refuses the default backend by its own name
	}
	return m.session.Write(ctx, func(conn *transport.Conn) error {
		args := map[string]string{"secret-backend-name": name}
		reply, err := call[params.ErrorResult](conn, "ModelConfig", "SetModelSecretBackend", args)
		if err == nil && reply.Error != nil {
			return reply.Error
		}
		return err
	})
}

// CheckModelConfig returns an error if config sets a key that the server refuses, or would store to no effect.
func CheckModelConfig(login transport.Login, config map[string]string) error {
	for _, legacy := range [][2]string{{"authorized-keys", "a juju_ssh_key"}, {"default-series", "default-base"}} {
		if _, set := config[legacy[0]]; set && !login.Capabilities[transport.LegacyModelConfig] {
			return fmt.Errorf("%w; in place of %s, use %s", login.Require(transport.LegacyModelConfig), legacy[0], legacy[1])
		}
	}
	return nil
}

// CheckConfig is CheckModelConfig for a model that exists.
func (m *Model) CheckConfig(ctx context.Context, config map[string]string) error {
	login, err := m.session.Login(ctx)
	if err != nil {
		return err
	}
	return CheckModelConfig(login, config)
}

// CheckKeepStorage returns an error if the controller would destroy the model's storage although it is asked to release it.
func (m *Model) CheckKeepStorage(ctx context.Context) error {
	return m.requireOr(ctx, transport.KeepModelStorage, "to destroy the storage with the model, apply keep_storage = false first")
}

// setting reads one key of the model's config. The value may be older than this run's writes.
func (m *Model) setting(ctx context.Context, key string) (string, error) {
	values, err := m.config.Recent(ctx)
	return canon.FormatValue(values[key].Value), err
}

// DefaultSpace returns the space of endpoints that are bound to none, or "" for Juju's own default.
func (m *Model) DefaultSpace(ctx context.Context) (string, error) {
	return m.setting(ctx, "default-space")
}

func (m *Model) fetchConfig(ctx context.Context) (map[string]params.ConfigValue, error) {
	reply, err := read[params.ModelConfigResults](ctx, m.session, "ModelConfig", "ModelGet", nil)
	return reply.Config, err
}

// ChangeConfig sets some keys and resets others to the values that they inherit.
func (m *Model) ChangeConfig(ctx context.Context, set map[string]string, reset []string) error {
	defer m.config.Forget()
	if err := m.CheckConfig(ctx, set); err != nil {
		return err
	}
	apart, err := m.Can(ctx, transport.SecretBackendCalls)
	if err != nil {
		return err
	}
	if backend, isSet := set[SecretBackendKey]; apart && (isSet || slices.Contains(reset, SecretBackendKey)) {
		if err := m.SetSecretBackend(ctx, backend); err != nil {
			return err
		}
		set = maps.Clone(set)
		delete(set, SecretBackendKey)
	}
	if len(set) > 0 {
		if err := write(ctx, m.session, "ModelConfig", "ModelSet", params.ModelSet{Config: configArgs(set)}); err != nil {
			return hideValues(err, set)
		}
	}
	if len(reset) == 0 {
		return nil
	}
	err = write(ctx, m.session, "ModelConfig", "ModelUnset", params.ModelUnset{Keys: reset})
	if transport.Is(err, transport.NotFound) { // Juju 4 fails if none of the keys is set
		return nil
	}
	return err
}

// configArgs passes values as text, which Juju converts to each key's type.
func configArgs(config map[string]string) map[string]any {
	args := make(map[string]any, len(config))
	for key, value := range config {
		args[key] = value
	}
	return args
}

// Constraints reads the model's constraints.
func (m *Model) Constraints(ctx context.Context) (string, error) { return m.constraints.Current(ctx) }

func (m *Model) fetchConstraints(ctx context.Context) (string, error) {
	reply, err := read[params.GetConstraintsResults](ctx, m.session, "ModelConfig", "GetModelConstraints", nil)
	return reply.Constraints.String(), err
}

// SetConstraints replaces the model's constraints.
func (m *Model) SetConstraints(ctx context.Context, text string) error {
	defer m.constraints.Forget()
	parsed, err := m.constraintsArg(ctx, text)
	if err != nil {
		return err
	}
	return write(ctx, m.session, "ModelConfig", "SetModelConstraints", params.SetConstraints{Constraints: parsed})
}
