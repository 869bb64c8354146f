package juju

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceWait() shim.Resource {
	r := &lifecycle.Resource{
		Kind: "wait", Name: lifecycle.NameFrom(), InModel: true, Applications: waitApplications,
		InPlace: lifecycle.InPlace{Attributes: []string{"applications", "status", "triggers"}, RemovesNothing: true},
	}
	return r.Define(&schema.Resource{
		Description: "Waits until units have a wanted status and idle agents, so that other resources can depend on " +
			"that.\n\n" +
			"It waits when it is created, for at most its `create` timeout, and again when it or one of its `applications` " +
			"is replaced. A wait that fails changes nothing, and the next apply waits again. `TF_LOG=INFO` shows its " +
			"progress. A change to `settle_time` or `fail_on_error` counts from the next wait on. There is nothing to " +
			"import.\n\n" +
			"Its `id` is the model's UUID, known only once the wait is over: what takes it as `model_uuid` comes after the " +
			"wait.",

		CreateWithoutTimeout: r.Create(resourceWaitCreate),
		ReadWithoutTimeout:   r.Read(resourceWaitRead),
		UpdateWithoutTimeout: r.Update(resourceWaitUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceWaitDelete),

		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{}),

		Schema: map[string]*schema.Schema{
			"applications": {
				Type:     schema.TypeSet,
				Optional: true,
				ForceNew: true,
				Elem:     &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(canon.ApplicationName)},
				Description: "The applications to wait for. Unset or empty, it means all in the model. A change " +
					"replaces the resource.",
			},
			"status": {
				Type:     schema.TypeSet,
				Optional: true,
				ForceNew: true,
				Elem: &schema.Schema{
					Type:             schema.TypeString,
					ValidateDiagFunc: lifecycle.ValidateOneOf("active", "blocked", "waiting", "maintenance", "unknown"),
				},
				Description: "The workload statuses that count as ready: any of `active`, `blocked`, `waiting`, " +
					"`maintenance` and `unknown`. The default is `[\"active\"]`. A change replaces the resource.",
			},
			"settle_time": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(parseSettleTime),
				Description:      "How long all the units must stay ready, such as `30s`. The default is `5s`.",
			},
			"fail_on_error": {
				Type:     schema.TypeBool,
				Optional: true,
				Default:  true,
				Description: "Whether a unit in error ends the wait at once, which is the default. Turn it off for a " +
					"charm whose hooks succeed only when Juju retries them.",
			},
			"triggers": {
				Type:        schema.TypeMap,
				Optional:    true,
				ForceNew:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "Any values whose change should make it wait again. A change replaces the resource.",
			},
		},
	})
}

func resourceWaitCreate(ctx context.Context, op *lifecycle.Operation) error {
	settle, err := parseSettleTime(op.GetString("settle_time"))
	if err != nil {
		return lifecycle.AttributeError("settle_time", err)
	}
	goal := client.Goal{
		Applications: op.NewState.At("applications").Strings(), Statuses: op.NewState.At("status").Strings(),
		Settle: settle, FailOnError: op.NewState.At("fail_on_error").AsBool(),
	}
	if len(goal.Statuses) == 0 {
		goal.Statuses = []string{"active"}
	}
	err = op.Model.Await(ctx, goal, func(waitingFor string) {
		tflog.Info(ctx, "Waiting for "+waitingFor, map[string]any{"model": op.Model.Name})
	})
	if err != nil {
		var advice []string
		if _, failed := errors.AsType[*client.UnitsFailedError](err); failed {
			advice = []string{"To wait while Juju retries the hook, set `fail_on_error = false`."}
		}
		op.ReportError("finish the", err, advice...)
		return nil
	}
	op.SetID(op.Model.UUID)
	return nil
}

// resourceWaitRead forgets a wait whose application has gone, so that its successor is waited for too.
func resourceWaitRead(ctx context.Context, op *lifecycle.Operation) error {
	for _, name := range op.NewState.At("applications").Strings() {
		if _, err := liveApplication(ctx, op, name); err != nil {
			return err
		}
	}
	return nil
}

func resourceWaitUpdate() []lifecycle.Step {
	return []lifecycle.Step{lifecycle.StateOnly("settle_time", "fail_on_error")}
}

func resourceWaitDelete(context.Context, *lifecycle.Operation) error { return nil }

func waitApplications(object shim.Value) []string { return object.At("applications").Strings() }

func parseSettleTime(written string) (time.Duration, error) {
	if written == "" {
		return 5 * time.Second, nil
	}
	settle, err := time.ParseDuration(written)
	if err != nil || settle < 0 {
		return 0, fmt.Errorf("%q is not a time of zero or more, such as \"0s\" or \"2m\"", written)
	}
	return settle, nil
}
