package juju

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func dataSourceAction() shim.Resource {
	d := &lifecycle.DataSource{Kind: "action", Name: lifecycle.NameFrom("action_id"), InModel: true}
	return d.Define(&schema.Resource{
		Description: "Reads the results of an action that has already been started. It waits for the action to end, and " +
			"fails if the action failed. Juju prunes old results, by default after two weeks. To keep results in the state " +
			"for longer, run the action with the `juju_action` resource.",

		ReadWithoutTimeout: d.Read(dataSourceActionRead),

		Schema: map[string]*schema.Schema{
			"action_id": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateNotEmpty,
				Description:      "The ID of the action's task, as used by `juju show-task`.",
			},
			"output": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: actionOutputDescription,
			},
		},
	})
}

func dataSourceActionRead(ctx context.Context, op *lifecycle.Operation) error {
	id := op.GetString("action_id")
	task, err := op.Model.Task(ctx, id)
	if err == nil && !task.Ended() { // a wait also reads the model's status again, which a run that is over does not need
		task, err = op.Model.AwaitTask(ctx, id)
	}
	if err = cmp.Or(err, task.Failure()); err != nil {
		return lifecycle.AttributeError("action_id", err)
	}
	op.SetID(op.Model.UUID, id)
	op.Set("output", task.Output())
	return nil
}
