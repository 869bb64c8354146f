package juju

import (
	"context"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

func planAgentVersion(_ context.Context, op *lifecycle.Operation) error {
	if op.Config.At("agent_version").IsEmpty() {
		op.UsePriorOrUnknown("agent_version")
	} else {
		op.UsePriorIf("agent_version", canon.AgentVersionSatisfied)
	}
	return nil
}

func checkAgentVersion(ctx context.Context, op *lifecycle.Operation) error {
	if inConfig := op.Config.At("config").Map()[client.AgentVersionKey]; inConfig != "" && op.PriorState.IsNull() {
		return lifecycle.AttributeError("config", op.Meta.Controller.CheckAgentVersion(ctx, inConfig))
	}
	target := op.GetString("agent_version")
	if target == "" || !op.HasChange("agent_version") {
		return nil
	}
	if op.PriorState.IsNull() {
		return lifecycle.AttributeError("agent_version", op.Meta.Controller.CheckAgentVersion(ctx, target))
	}
	model, err := op.ModelOf(ctx, op.PriorState)
	if err == nil {
		err = model.CheckUpgrade(ctx, op.PriorState.At("agent_version").AsString(), target)
	}
	return lifecycle.AttributeError("agent_version", err)
}

func upgradeModel(ctx context.Context, op *lifecycle.Operation, model *client.Model) error {
	return model.Upgrade(ctx, op.GetString("agent_version"))
}
