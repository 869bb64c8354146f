package client

import (
	"context"
	"fmt"

	"terraform-provider-juju/juju/client/transport"
)

// Can reports whether the model's controller has a capability. It makes no call but the login.
func (m *Model) Can(ctx context.Context, capability transport.Capability) (bool, error) {
	return m.session.Can(ctx, capability)
}

// Require returns an error that says why, if the model's controller lacks a capability.
func (m *Model) Require(ctx context.Context, capability transport.Capability) error {
	return m.session.Require(ctx, capability)
}

// Requirer is Model.Require, or what stands in for it while the model does not exist yet.
type Requirer func(context.Context, transport.Capability) error

// requireOr is Require with what the user can do instead.
func (m *Model) requireOr(ctx context.Context, capability transport.Capability, advice string) error {
	return Requirer(m.Require).or(ctx, capability, advice)
}

func (require Requirer) or(ctx context.Context, capability transport.Capability, advice string) error {
	err := require(ctx, capability)
	if transport.Is(err, transport.NotSupported) {
		return fmt.Errorf("%w; %s", err, advice)
	}
	return err
}

// CapabilitiesIn returns what Model.Can says of each capability.
func (c *Client) CapabilitiesIn(ctx context.Context, model ModelIdentity) (transport.Capabilities, error) {
	return c.pool.Model(model.UUID).Capabilities(ctx)
}

// Can is Model.Can for the calls that go to the controller itself, or to JAAS. It cannot tell of a model's facades.
func (c *Client) Can(ctx context.Context, capability transport.Capability) (bool, error) {
	return c.controller.Can(ctx, capability)
}

// Require is Model.Require for the calls that go to the controller itself, or to JAAS.
func (c *Client) Require(ctx context.Context, capability transport.Capability) error {
	return c.controller.Require(ctx, capability)
}

// RequireInModel is Model.Require for a model that may not exist yet, or whose ref is "" because it is not known yet.
// The controller answers for such a model, so its version alone must tell of the capability. JAAS cannot, and gives no error.
func (c *Client) RequireInModel(ctx context.Context, ref string, capability transport.Capability) error {
	jaas, err := c.Can(ctx, transport.SeveralControllers)
	switch {
	case err != nil:
		return err
	case !jaas:
		return c.Require(ctx, capability)
	case ref == "":
		return nil
	}
	model, err := c.Model(ctx, ref)
	if err != nil {
		return ignoreNotFound(err)
	}
	return model.Require(ctx, capability)
}
