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
		Description: "The results of one run of an action. It waits for the run to end, and fails if the action did. Juju prunes " +
			"old runs, by default after two weeks; the resource `juju_action` keeps its results for good.",

		ReadWithoutTimeout: d.Read(dataSourceActionRead),

		Schema: map[string]*schema.Schema{
			"action_id": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateNotEmpty,
				Description:      "The ID of the run, as `juju show-task` takes it.",
			},
			"output": {
				Type:     schema.TypeString,
				Computed: true,
				Description: "The action's results as a JSON object, for `jsondecode`. They are stored in the state " +
					"and shown in plans, so pass any secret among them through `sensitive`.",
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
