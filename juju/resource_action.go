package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

const actionOutputDescription = "The action's results as a JSON object. Read them with `jsondecode`. They are stored in the " +
	"state and shown in plans, so wrap any secret among them in `sensitive()` where you use it."

func resourceAction() shim.Resource {
	r := &lifecycle.Resource{
		Kind: "action", Name: lifecycle.NameFrom("action_name"), InModel: true,
		Applications: applicationNamedBy("application_name"),
		InPlace: lifecycle.InPlace{
			Attributes: []string{"application_name", "action_name", "unit", "args", "triggers"}, RemovesNothing: true,
		},
	}
	return r.Define(&schema.Resource{
		Description: "Runs an action once, and keeps its results in the state. The action runs again when its arguments or " +
			"`triggers` change, or when its application is replaced. Destroying this resource changes nothing in Juju.\n\n" +
			"If the action fails, the apply fails, and the next apply runs the action again.\n\n" +
			"If you interrupt the apply, the action keeps running in Juju, and the next apply waits for that run.\n\n" +
			"If the apply times out, the action also keeps running, but the resource is tainted, so the next apply runs the " +
			"action again, with a warning. To wait for the first run instead, run `terraform untaint` on the resource.",

		CreateWithoutTimeout: r.Create(resourceActionCreate),
		ReadWithoutTimeout:   r.Read(resourceActionRead),
		UpdateWithoutTimeout: r.Update(resourceActionUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceActionDelete),
		Importer:             r.Importer(resourceActionImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateAction),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:       []lifecycle.Func{planAction},
			SameObject: isSameAction,
			OnReplace:  warnOfSecondRun,
			Check:      checkAction,
		}),

		Schema: map[string]*schema.Schema{
			"application_name": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.ApplicationName),
				Description:      "The application's name. A change replaces the resource.",
			},
			"action_name": {
				Type:        schema.TypeString,
				Required:    true,
				ForceNew:    true,
				Description: "The name of one of the charm's actions. A change replaces the resource.",
			},
			"unit": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(checkActionUnit),
				Description: "The unit to run the action on, such as `db/0` or `db/leader`. The default is the leader. A " +
					"change replaces the resource.",
			},
			"args": {
				Type:     schema.TypeMap,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "The action's arguments. Each value is converted to the type that the charm declares for the " +
					"parameter. Write a list or an object with `jsonencode`. A change replaces the resource.",
			},
			"triggers": {
				Type:     schema.TypeMap,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "Arbitrary values, such as the charm's revision. A change to any of them replaces the resource, " +
					"which runs the action again.",
			},
			"action_id": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The ID of the action's task, as used by `juju show-task`.",
			},
			"output": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: actionOutputDescription,
			},
		},
	})
}

func resourceActionCreate(ctx context.Context, op *lifecycle.Operation) error {
	err := runAction(ctx, op)
	// Terraform starts nothing after an interrupt, so no taint is needed to hold back what depends on the action.
	id, interrupted := op.GetString("action_id"), err != nil && errors.Is(ctx.Err(), context.Canceled)
	if stillRunning := id != "" && op.GetString("id") != ""; interrupted && stillRunning {
		op.AddWarning("", "Stopped waiting for "+op.Subject(),
			"The action is still running in Juju as task "+id+". The next apply waits for that run, and does not start another.")
		return nil
	}
	var advice []string
	switch {
	case op.GetString("id") == "":
	case op.Replacing: // Terraform taints nothing for a failed update
		advice = []string{"The action may still be running in Juju. The next apply waits for that run, and does not start " +
			"another. To run the action again instead, run `terraform taint` on this resource."}
	default:
		advice = []string{"The action may still be running in Juju. The resource is tainted, so THE NEXT APPLY RUNS THE " +
			"ACTION AGAIN. To keep this run instead, run `terraform untaint` on the resource first."}
	}
	op.ReportError("run", err, advice...)
	return nil
}

// resourceActionRead does not ask for the task: Juju prunes old ones, and that must not run the action again.
func resourceActionRead(ctx context.Context, op *lifecycle.Operation) error {
	_, err := op.Model.ApplicationStatus(ctx, op.GetString("application_name"))
	return err
}

func resourceActionUpdate() []lifecycle.Step {
	return []lifecycle.Step{lifecycle.StateOnly("unit", "args", "triggers"), lifecycle.UpdateStep(collectActionOutput, "output")}
}

// resourceActionDelete repeats the plan's warning, which old versions of Terraform do not show.
func resourceActionDelete(_ context.Context, op *lifecycle.Operation) error {
	if unfinishedAction(op.NewState) {
		op.AddWarning("", "An unfinished run of "+op.Subject()+" was removed from the state",
			earlierRun(op.NewState)+" If the resource is being replaced, the action runs again.")
	}
	return nil
}

func resourceActionImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	parts, err := op.ImportInModel(ctx, id, "MODEL:ACTION_ID")
	if err != nil {
		return err
	}
	// The resource's own ID has the application and the action before the task's ID. Both are skipped, since the task gives
	// them.
	task, err := op.Model.Task(ctx, parts[0][strings.LastIndex(parts[0], ":")+1:])
	if err = cmp.Or(err, task.Failure()); err != nil {
		return err
	}
	if task.Unit == "" {
		return fmt.Errorf("task %s ran on a machine, not on a unit", task.ID)
	}
	op.SetID(op.Model.UUID, task.Application(), task.Action, task.ID)
	op.Set("action_id", task.ID)
	op.Set("action_name", task.Action)
	op.Set("application_name", task.Application())
	op.Set("unit", task.Unit)
	op.Set("args", task.Arguments())
	if task.Ended() {
		op.Set("output", task.Output())
	}
	return nil
}

const leaderSuffix = "/leader"

// namedUnit returns the unit that the text names, or "" for the leader.
func namedUnit(unit string) string {
	if strings.HasSuffix(unit, leaderSuffix) {
		return ""
	}
	return unit
}

func checkActionUnit(unit string) error {
	if namedUnit(unit) == "" {
		return nil
	}
	return canon.UnitName(unit)
}

func validateAction(op *lifecycle.Operation) error {
	unit, application := op.Config.At("unit").AsString(), op.Config.At("application_name").AsString()
	if owner, _, ok := strings.Cut(unit, "/"); ok && application != "" && owner != application {
		return lifecycle.AttributeError("unit", fmt.Errorf("%q is not a unit of application %q", unit, application))
	}
	return nil
}

// unfinishedAction reports whether a stored action was never seen to complete.
func unfinishedAction(stored shim.Value) bool {
	return !stored.IsNull() && stored.At("output").IsNull()
}

func earlierRun(stored shim.Value) string {
	if id := stored.At("action_id").AsString(); id != "" {
		return fmt.Sprintf("An earlier apply started the action as task %s and did not see it complete. "+
			"Run `juju show-task %s` to see the outcome.", id, id)
	}
	return "An earlier apply asked Juju to run the action and got no answer. Run `juju operations` to see whether it ran."
}

// isSameAction recognises a tainted action, which is always one that was not seen to complete.
func isSameAction(op *lifecycle.Operation, stored shim.Unplanned) bool {
	same := func(path string) bool { return stored.At(path).Equivalent(op.NewState.At(path)) }
	return unfinishedAction(stored.Value) && same("action_name") && same("application_name")
}

func warnOfSecondRun(_ context.Context, op *lifecycle.Operation, stored shim.Value) {
	if op.PriorState.IsNull() && unfinishedAction(stored) {
		op.AddWarning("", "This plan runs "+op.Subject()+" again",
			earlierRun(stored)+" To keep that run instead, run `terraform untaint` on this resource.")
	}
}

func planAction(_ context.Context, op *lifecycle.Operation) error {
	if op.PriorState.IsNull() {
		return nil
	}
	// An import stores the unit that led at the time, and the defaults among the arguments.
	op.UsePriorIf("unit", func(written, stored string) bool {
		return namedUnit(written) == namedUnit(stored) || op.Imported() && namedUnit(written) == ""
	})
	args := op.NewState.At("args")
	if op.Imported() && args.IsWhollyKnown() && holdsAll(op.PriorState.At("args").Map(), args.Map()) {
		op.UsePrior("args")
	}
	op.MarkUnknownIfPartly("args")
	op.ForceNewIfChanged("unit")
	op.ForceNewIfChanged("args")
	op.PlanCreateOnly("triggers")
	if unfinishedAction(op.PriorState) {
		op.Set("output", shim.Unknown)
	}
	return nil
}

func holdsAll(all, some map[string]string) bool {
	merged := maps.Clone(all)
	maps.Copy(merged, some)
	return maps.Equal(all, merged)
}

func checkAction(ctx context.Context, op *lifecycle.Operation) error {
	application := op.GetString("application_name")
	planned, _ := op.Meta.Planned.Charm(op.Model.UUID, application)
	if !op.PriorState.IsNull() || application == "" || !op.NewState.At("action_name").IsWhollyKnown() || planned.Changes {
		return nil
	}
	// Until a unit runs the charm, the controller may not have downloaded it.
	app, err := liveApplication(ctx, op, application)
	if err != nil || app.Leader == "" {
		return err
	}
	_, err = actionArguments(ctx, op)
	return err
}

// actionArguments checks the action against the charm, and gives each known argument its type.
func actionArguments(ctx context.Context, op *lifecycle.Operation) (map[string]any, error) {
	application, name, args := op.GetString("application_name"), op.GetString("action_name"), op.Config.At("args")
	specs, err := op.Model.Actions(ctx, application)
	if err != nil {
		return nil, err
	}
	spec, declared := specs[name]
	if !declared {
		return nil, lifecycle.AttributeError("action_name", lifecycle.UnknownNameError(fmt.Sprintf("application %q",
			application), "action", name, slices.Collect(maps.Keys(specs))))
	}
	for _, parameter := range spec.Required {
		if args.IsKnown() && !slices.Contains(args.Keys(), parameter) {
			return nil, lifecycle.AttributeError("args", fmt.Errorf("the action needs the argument %q", parameter))
		}
	}
	texts, typed := args.Map(), map[string]any{}
	for _, key := range args.Keys() {
		parameter, declared := spec.Parameters[key]
		if !declared && !spec.TakesOthers() {
			return nil, lifecycle.AttributeError("args",
				lifecycle.UnknownNameError("the action", "parameter", key, slices.Collect(maps.Keys(spec.Parameters))))
		}
		if text, known := texts[key]; known {
			if typed[key], err = canon.ActionArgument(parameter.Types, text); err != nil {
				return nil, lifecycle.AttributeError("args", fmt.Errorf("invalid argument %q: %w", key, err))
			}
		}
	}
	return typed, nil
}

// runAction sets the ID once the action may have started, and clears it if the action fails, so that the next apply runs it
// again. It takes the unit and the arguments from the configuration, since the state of an imported action has those of its
// first run.
func runAction(ctx context.Context, op *lifecycle.Operation) error {
	unit, err := op.Model.AwaitReceiver(ctx, op.GetString("application_name"), namedUnit(op.Config.At("unit").AsString()))
	if err != nil {
		return err
	}
	arguments, err := actionArguments(ctx, op)
	if err != nil {
		return err
	}
	id, err := op.Model.StartAction(ctx, client.ActionRequest{
		Unit: unit, Action: op.GetString("action_name"), Arguments: arguments,
	})
	if err == nil || client.IsUnconfirmed(err) {
		op.SetID(op.Model.UUID, op.GetString("application_name"), op.GetString("action_name"), cmp.Or(id, "unconfirmed"))
		op.Set("action_id", id)
	}
	if err != nil {
		return err
	}
	task, err := op.Model.AwaitTask(ctx, id)
	if err != nil {
		return err
	}
	if err := task.Failure(); err != nil {
		op.ClearID()
		return err
	}
	op.Set("output", task.Output())
	return nil
}

// collectActionOutput waits for a run that was interrupted, untainted or imported before its end.
func collectActionOutput(ctx context.Context, op *lifecycle.Operation) error {
	var task client.Task
	var err error
	if id := op.GetString("action_id"); id != "" {
		task, err = op.Model.AwaitTask(ctx, id)
	}
	switch {
	case task.ID == "" && (err == nil || client.IsNotFound(err)):
		op.AddWarning("", "The results of "+op.Subject()+" are not known",
			"Juju has no record of the action's task, so `output` is empty. To run the action again, run `terraform taint` "+
				"on this resource.")
	case err != nil:
		return err
	case task.Failure() != nil:
		return fmt.Errorf("%w. To run the action again, run `terraform taint` on this resource", task.Failure())
	}
	op.Set("output", task.Output())
	return nil
}
