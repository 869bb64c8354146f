package client

import (
	"context"
	"slices"

	jimm "github.com/canonical/jimm-go-sdk/v3/api"
	jimmparams "github.com/canonical/jimm-go-sdk/v3/api/params"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// addModel makes a model on one of the controllers behind JAAS, or for "" wherever the server chooses.
func addModel(conn *transport.Conn, args params.ModelCreateArgs, controller string) (params.ModelInfo, error) {
	if controller == "" {
		return call[params.ModelInfo](conn, "ModelManager", "CreateModel", args)
	}
	return jimm.NewClient(conn).AddModelToController(&jimmparams.AddModelToControllerRequest{
		ModelCreateArgs: args, ControllerName: controller,
	})
}

// TargetControllers names, in order, the controllers behind JAAS to which the user may add a model.
func (c *Client) TargetControllers(ctx context.Context) (names []string, err error) {
	var listed []jimmparams.ControllerInfo
	err = c.controller.Read(ctx, func(conn *transport.Conn) (err error) {
		listed, err = jimm.NewClient(conn).ListControllers()
		return err
	})
	for _, controller := range listed {
		names = append(names, controller.Name)
	}
	slices.Sort(names)
	return names, err
}
