package juju

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_wait"] = resourceWait }

func resourceWait() *resource {
	return &resource{
		Kind: "wait", Name: nameAt(), InModel: true,
		Description: "Waits until units have a wanted status and idle agents, so that other resources can depend on that.\n\n" +
			"It waits when it is created, for at most its `create` timeout, and again when it or one of its `applications` is replaced. " +
			"A wait that fails changes nothing, and the next apply waits again. `TF_LOG=INFO` shows its progress. " +
			"A change to `settle_time` or `fail_on_error` counts from the next wait on. There is nothing to import.\n\n" +
			"Its `id` is the model's UUID, known only once the wait is over: what takes it as `model_uuid` comes after the wait.",
		Schema: attributes{
			"applications": textSet("The applications to wait for. Unset or empty, it means all in the model.", optional, replaces, checkedBy(canon.ApplicationName)),
			"status": textSet("The workload statuses that count as ready: any of `active`, `blocked`, `waiting`, `maintenance` and `unknown`. "+
				"The default is `[\"active\"]`.", optional, replaces, oneOf("active", "blocked", "waiting", "maintenance", "unknown")),
			"settle_time": text("How long all the units must stay ready, such as `30s`. The default is `5s`.", optional, parsedBy(parseSettleTime)),
			"fail_on_error": boolean("Whether a unit in error ends the wait at once, which is the default. "+
				"Turn it off for a charm whose hooks succeed only when Juju retries them.", optional, defaultTo(true)),
			"triggers": textMap("Any values whose change should make it wait again.", optional, replaces),
		},
		Applications: func(object shim.Value) []string { return object.At("applications").Strings() },
		Create:       createWait, Read: readWait,
		Delete: func(context.Context, *operation) error { return nil },
	}
}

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

func createWait(ctx context.Context, op *operation) error {
	settle, err := parseSettleTime(op.text("settle_time"))
	if err != nil {
		return at("settle_time", err)
	}
	goal := client.Goal{
		Applications: op.State.At("applications").Strings(), Statuses: op.State.At("status").Strings(),
		Settle: settle, FailOnError: op.State.At("fail_on_error").Bool(),
	}
	if len(goal.Statuses) == 0 {
		goal.Statuses = []string{"active"}
	}
	err = op.model.Await(ctx, goal, func(waitingFor string) {
		tflog.Info(ctx, "Waiting for "+waitingFor, map[string]any{"model": op.model.Name})
	})
	if err != nil {
		var advice []string
		if _, failed := errors.AsType[*client.UnitsFailedError](err); failed {
			advice = []string{"To wait while Juju retries the hook, set `fail_on_error = false`."}
		}
		op.fail("finish the", err, advice...)
		return nil
	}
	op.setID(op.model.UUID)
	return nil
}

// readWait forgets a wait whose application has gone, so that its successor is waited for too.
func readWait(ctx context.Context, op *operation) error {
	for _, name := range op.State.At("applications").Strings() {
		if _, err := op.liveApplication(ctx, name); err != nil {
			return err
		}
	}
	return nil
}
