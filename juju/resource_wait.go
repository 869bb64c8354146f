package juju

import (
	"context"
	"errors"
	"fmt"
	"strings"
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
		Description: "Waits until the units of applications have a given workload status and their agents are idle. Make " +
			"other resources depend on it so that they are created only once the units are ready.\n\n" +
			"The wait happens when this resource is created, and again when it or one of its `applications` is replaced. It " +
			"lasts at most the `create` timeout. If it fails, nothing changes in Juju, and the next apply waits again. Set " +
			"`TF_LOG=INFO` to see its progress. A change to `settle_time` or `fail_on_error` does not start a new wait, and " +
			"applies to the next one. This resource cannot be imported.\n\n" +
			"Its `id` is the model's UUID, and is known only once the wait is over. So a resource or data source that uses " +
			"this `id` as its `model_uuid` comes after the wait.",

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
				Description: "The applications to wait for. If it is unset or empty, the wait covers every application in " +
					"the model. A change replaces the resource.",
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
				Description: "Whether the wait fails before its timeout when a unit is in error. The default is true. A hook " +
					"or an image pull that fails during the wait ends it at once, and a container or a machine does so after a " +
					"minute in error. An error from before the wait may be one that the same apply has corrected, so it counts " +
					"only if the hook fails again or the error lasts for 6 minutes. Set this to false for a charm whose hooks " +
					"succeed only when Juju retries them.",
			},
			"triggers": {
				Type:     schema.TypeMap,
				Optional: true,
				ForceNew: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "Arbitrary values, such as a charm's revision. A change to any of them replaces the resource, " +
					"which waits again.",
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
	problems, err := op.Model.Await(ctx, goal, func(waitingFor string) {
		tflog.Info(ctx, "Waiting for "+waitingFor, map[string]any{"model": op.Model.Name})
	})
	if err != nil {
		advice := adviseOnProblems(op.Model, problems)
		if _, failed := errors.AsType[*client.UnitsFailedError](err); failed {
			advice = append(advice, "To keep waiting through errors, set `fail_on_error = false`.")
		}
		op.ReportError("finish the", err, advice...)
		return nil
	}
	op.SetID(op.Model.UUID)
	return nil
}

// adviseOnProblems gives one paragraph for each cause, with the first unit that has it as the example.
func adviseOnProblems(model *client.Model, problems []client.Problem) (advice []string) {
	advised := map[client.Cause]bool{}
	for _, problem := range problems {
		if !advised[problem.Cause] {
			advised[problem.Cause] = true
			advice = append(advice, adviseOnProblem(model, problem))
		}
	}
	return advice
}

func adviseOnProblem(model *client.Model, problem client.Problem) string {
	unit, inModel := problem.Unit.Name, "-m "+model.Owner+"/"+model.Name
	describePod := fmt.Sprintf("`kubectl describe pod -n %s %s`", model.Name, strings.ReplaceAll(unit, "/", "-"))
	switch problem.Cause {
	case client.HookFailed:
		return fmt.Sprintf("A hook of %[1]s failed. `juju debug-log %[2]s --replay --include %[1]s` shows why. Juju retries "+
			"the hook by default, and `juju resolved %[2]s %[1]s` does so at once.", unit, inModel)
	case client.ImageNotPulled:
		return fmt.Sprintf("Kubernetes cannot pull an image for %s. Check the application's `resources` and "+
			"`registry_credentials`, and that the nodes can reach the registry.", unit)
	case client.ContainerFailed:
		return fmt.Sprintf("A container of %s does not stay running. %s shows why, such as too low a `mem` constraint.",
			unit, describePod)
	case client.PodNotRunning:
		return fmt.Sprintf("The pod of %s is not running. %s shows why. If Kubernetes cannot schedule it, check that a node "+
			"meets the application's `constraints`, and that the cluster can provide its storage.", unit, describePod)
	case client.MachineFailed:
		return fmt.Sprintf("The cloud did not start the machine of %s. Check the constraints, the base and the cloud's quota, "+
			"and then run `juju retry-provisioning %s %s`.", unit, inModel, problem.Unit.Machine)
	}
	return fmt.Sprintf("`juju show-status-log %s %s` shows what led to the error.", inModel, unit)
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
		return 0, fmt.Errorf("%q is not a duration of zero or more, such as \"0s\" or \"2m\"", written)
	}
	return settle, nil
}
