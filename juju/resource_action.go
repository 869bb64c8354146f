package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_action"] = resourceAction }

func resourceAction() *resource {
	return &resource{
		Kind: "action", Name: nameAt("action_name"), InModel: true,
		Description: "Runs an action once, and keeps its results. It runs again when its arguments or `triggers` change, " +
			"or when its application is replaced. Destroying it changes nothing in Juju.\n\n" +
			"An action that fails is an error, and the next apply runs it again. After an interrupt the action goes on in Juju, " +
			"and the next apply waits for that run. After a timeout it goes on too, but the resource is tainted: " +
			"the next apply runs it again, with a warning, unless `terraform untaint` makes it wait for the first run instead.",
		Schema: attributes{
			"application_name": text("The application's name.", required, replaces, checkedBy(canon.ApplicationName)),
			"action_name":      text("The name of one of the charm's actions.", required, replaces),
			"unit": text("The unit to run it on, such as `db/0` or `db/leader`. The default is the leader. A change replaces the resource.",
				optional, checkedBy(checkActionUnit)),
			"args": textMap("The action's arguments. Each is converted to the type that the charm declares; "+
				"write a list or an object with `jsonencode`. A change replaces the resource.", optional),
			"triggers":  textMap("Any values whose change should run the action again. A change replaces the resource.", optional),
			"action_id": text("The ID of the run, as `juju show-task` takes it.", computed),
			"output": text("The action's results as a JSON object, for `jsondecode`. They are stored in the state and shown in plans, "+
				"so pass any secret among them through `sensitive`.", computed),
		},
		Applications: func(object shim.Value) []string { return []string{object.At("application_name").String()} },
		Validate:     validateAction, Plan: planAction, Check: checkAction,
		Create: createAction, Read: readAction, Update: updateAction, Delete: deleteAction, Import: importAction,
	}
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

func validateAction(op *operation) error {
	unit, application := op.Config.At("unit").String(), op.Config.At("application_name").String()
	if owner, _, ok := strings.Cut(unit, "/"); ok && application != "" && owner != application {
		return at("unit", fmt.Errorf("%q is not a unit of application %q", unit, application))
	}
	return nil
}

// unfinishedAction reports whether a stored action was never seen to complete.
func unfinishedAction(stored shim.Value) bool { return !stored.Null() && stored.At("output").Null() }

func earlierRun(stored shim.Value) string {
	if id := stored.At("action_id").String(); id != "" {
		return fmt.Sprintf("An earlier apply started it as task %s and did not see it complete; `juju show-task %s` tells how it went.", id, id)
	}
	return "An earlier apply asked for it and got no answer; `juju operations` tells whether it ran."
}

func planAction(ctx context.Context, op *operation) error {
	if op.Prior.Null() {
		if stored, found := op.Replaced(ctx, func(stored shim.Value) bool {
			return unfinishedAction(stored) && inSameModel(op.Config, stored) &&
				stored.At("action_name").Same(op.State.At("action_name")) && stored.At("application_name").Same(op.State.At("application_name"))
		}); found && unfinishedAction(stored) {
			op.Warn("", "This plan runs "+op.subject()+" again", earlierRun(stored)+" To keep that run instead, run `terraform untaint` on this resource.")
		}
		return nil
	}
	// An import stores the unit that led at the time, and the defaults among the arguments.
	op.keepIf("unit", func(written, stored string) bool {
		return namedUnit(written) == namedUnit(stored) || op.Memory.Imported && namedUnit(written) == ""
	})
	if args := op.State.At("args"); op.Memory.Imported && args.Known() && holdsAll(op.Prior.At("args").Map(), args.Map()) {
		op.Keep("args")
	}
	for _, path := range []string{"unit", "args"} {
		if op.Changes(path) {
			op.Replace(path)
		}
	}
	op.planUnreadable("triggers")
	if unfinishedAction(op.Prior) {
		op.Set("output", shim.Unknown)
	}
	return nil
}

func holdsAll(all, some map[string]string) bool {
	merged := maps.Clone(all)
	maps.Copy(merged, some)
	return maps.Equal(all, merged)
}

func checkAction(ctx context.Context, op *operation) error {
	application := op.text("application_name")
	planned, _ := op.run.notes.charm(op.model.UUID, application)
	if !op.Prior.Null() || application == "" || !op.State.At("action_name").Known() || planned.changes {
		return nil
	}
	// Until a unit runs the charm, the controller may not have downloaded it.
	app, err := op.liveApplication(ctx, application)
	if err != nil || app.Leader == "" {
		return err
	}
	_, err = op.actionArguments(ctx)
	return err
}

// actionArguments checks the action against the charm, and gives each known argument its type.
func (op *operation) actionArguments(ctx context.Context) (map[string]any, error) {
	application, name, args := op.text("application_name"), op.text("action_name"), op.State.At("args")
	specs, err := op.model.Actions(ctx, application)
	if err != nil {
		return nil, err
	}
	spec, declared := specs[name]
	if !declared {
		return nil, at("action_name", unknownName(fmt.Sprintf("application %q", application), "action", name, slices.Collect(maps.Keys(specs))))
	}
	for _, parameter := range spec.Required {
		if args.Raw().IsKnown() && !slices.Contains(args.Keys(), parameter) {
			return nil, at("args", fmt.Errorf("the action needs the argument %q", parameter))
		}
	}
	texts, typed := args.Map(), map[string]any{}
	for _, key := range args.Keys() {
		parameter, declared := spec.Parameters[key]
		if !declared && !spec.TakesOthers() {
			return nil, at("args", unknownName("the action", "parameter", key, slices.Collect(maps.Keys(spec.Parameters))))
		}
		if text, known := texts[key]; known {
			if typed[key], err = canon.ActionArgument(parameter.Types, text); err != nil {
				return nil, at("args", fmt.Errorf("invalid argument %q: %w", key, err))
			}
		}
	}
	return typed, nil
}

func createAction(ctx context.Context, op *operation) error {
	err := runAction(ctx, op)
	// Terraform starts nothing after an interrupt, so no taint is needed to hold back what depends on the action.
	if id := op.text("action_id"); id != "" && op.text("id") != "" && err != nil && errors.Is(ctx.Err(), context.Canceled) {
		op.Warn("", "Stopped waiting for "+op.subject(), "It goes on in Juju as task "+id+". The next apply waits for that run, and does not start another.")
		return nil
	}
	var advice []string
	if op.text("id") != "" {
		advice = []string{"The action may still run to its end in Juju. The resource is tainted, so THE NEXT APPLY RUNS THE ACTION AGAIN. " +
			"To keep this run instead, run `terraform untaint` on it first."}
	}
	op.fail("run", err, advice...)
	return nil
}

// runAction leaves the ID set if the action has completed, or may yet.
func runAction(ctx context.Context, op *operation) error {
	unit, err := op.model.AwaitReceiver(ctx, op.text("application_name"), namedUnit(op.text("unit")))
	if err != nil {
		return err
	}
	arguments, err := op.actionArguments(ctx)
	if err != nil {
		return err
	}
	id, err := op.model.StartAction(ctx, client.ActionRequest{Unit: unit, Action: op.text("action_name"), Arguments: arguments})
	if err == nil || client.IsUnconfirmed(err) {
		op.setID(op.model.UUID, cmp.Or(id, "unconfirmed"))
		op.Set("action_id", id)
	}
	if err != nil {
		return err
	}
	task, err := op.model.AwaitTask(ctx, id)
	if err != nil {
		return err
	}
	if err := task.Failure(); err != nil {
		op.setID()
		return err
	}
	op.Set("output", task.Output())
	return nil
}

// readAction does not ask for the task: Juju prunes old ones, and that must not run the action again.
func readAction(ctx context.Context, op *operation) error {
	_, err := op.model.ApplicationStatus(ctx, op.text("application_name"))
	return err
}

// updateAction collects the results of a run that was interrupted, untainted or imported before its end.
func updateAction(op *operation) []step {
	return []step{on("output", func(ctx context.Context) error {
		var task client.Task
		var err error
		if id := op.text("action_id"); id != "" {
			task, err = op.model.AwaitTask(ctx, id)
		}
		switch {
		case task.ID == "" && (err == nil || client.IsNotFound(err)):
			op.Warn("", "The results of "+op.subject()+" are not known", "Its run cannot be found, so its output is empty. To run it again, taint it.")
		case err != nil:
			return err
		case task.Failure() != nil:
			return fmt.Errorf("%w. To run it again, taint it", task.Failure())
		}
		op.Set("output", task.Output())
		return nil
	})}
}

// deleteAction repeats the plan's warning, which old versions of Terraform do not show.
func deleteAction(_ context.Context, op *operation) error {
	if unfinishedAction(op.State) {
		op.Warn("", "An unfinished run of "+op.subject()+" has left the state", earlierRun(op.State)+" A replacement runs the action again.")
	}
	return nil
}

func importAction(ctx context.Context, op *operation, id string) error {
	parts, err := op.importInModel(ctx, id, "MODEL:ACTION_ID")
	if err != nil {
		return err
	}
	task, err := op.model.Task(ctx, parts[0])
	if err = cmp.Or(err, task.Failure()); err != nil {
		return err
	}
	if task.Unit == "" {
		return fmt.Errorf("task %s ran on a machine, not on a unit", task.ID)
	}
	op.setID(op.model.UUID, task.ID)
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
