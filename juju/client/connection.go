package client

import (
	"context"
	"errors"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/client/transport"
)

// Login returns what the controller said at login, and logs in if need be.
func (c *Client) Login(ctx context.Context) (transport.Login, error) { return c.controller.Login(ctx) }

// Probe tries each of the controller's known addresses once.
func (c *Client) Probe(ctx context.Context) []transport.Probe { return c.pool.Probe(ctx) }

// VisibleModel is a model that the user can see.
type VisibleModel struct {
	ModelIdentity
	// Access is "" for a superuser who was granted none.
	Access string
	// Version is the version of Juju that the model runs, or "" if the controller does not tell.
	Version string
}

// VisibleModels lists the models that the user can see.
func (c *Client) VisibleModels(ctx context.Context) ([]VisibleModel, error) {
	user, err := c.User(ctx)
	if err != nil {
		return nil, err
	}
	if !names.IsValidUser(user) {
		return nil, errors.New("the controller did not name the user")
	}
	reply, err := read[params.ModelSummaryResults](ctx, c.controller, "ModelManager", "ListModelSummaries",
		params.ModelSummariesRequest{UserTag: userTag(user)})
	var models []VisibleModel
	for _, item := range reply.Results {
		if m := item.Result; m != nil {
			model := VisibleModel{ModelIdentity: identityOf(m.UUID, m.Name, m.OwnerTag, typeOfSummary(m)), Access: string(m.UserAccess)}
			if m.AgentVersion != nil {
				model.Version = m.AgentVersion.String()
			}
			models = append(models, model)
		}
	}
	return models, err
}

// typeOfSummary goes by the cloud if there is no type, which JAAS leaves out while the model's controller is down.
func typeOfSummary(m *params.ModelSummary) string {
	switch {
	case m.Type != "":
		return m.Type
	case m.ProviderType == KubernetesCloudType:
		return "caas"
	}
	return "iaas"
}
